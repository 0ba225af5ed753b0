//! `prachprint user` and `prachprint token`. A running server sees their changes at once.

use std::{
    io::{IsTerminal, stdin},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use prachprint_shared::{
    time,
    wire::{NewToken, NewUser, Role, UserChange},
};

use crate::{
    output::{print_table, printable},
    people::{FILE_NAME, People},
};

#[derive(clap::Args)]
pub struct Args<Action: clap::Subcommand> {
    /// The server's data folder
    #[arg(long, value_name = "DIR", global = true)]
    data: Option<PathBuf>,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
pub enum UserAction {
    /// Make an account. Its password is asked for, or is the first line of standard input
    Add {
        name: String,
        /// viewer, operator or admin
        #[arg(long, default_value = "viewer")]
        role: Role,
    },
    /// List the accounts
    List,
    /// Make an account viewer, operator or admin
    Role { name: String, role: Role },
    /// Set an account's password, and end its logins
    Password { name: String },
    /// Remove an account, with its logins and tokens
    Remove { name: String },
}

#[derive(clap::Subcommand)]
pub enum TokenAction {
    /// Make a token and print it, this once
    Add {
        /// The account that it acts for
        user: String,
        /// What it is for
        name: String,
        /// viewer, operator or admin; no more than its account's
        #[arg(long, default_value = "viewer")]
        role: Role,
    },
    /// List the tokens
    List,
    /// Revoke a token, and close its streams
    Revoke { id: u64 },
}

fn ask_password() -> Result<String> {
    if !stdin().is_terminal() {
        let line = stdin().lines().next().context("give the password on standard input")??;
        return Ok(line.trim_start_matches('\u{feff}').into());
    }
    let password = rpassword::prompt_password("Password: ")?;
    ensure!(password == rpassword::prompt_password("Again: ")?, "the two passwords differ");
    Ok(password)
}

fn report(people: &People, done: &str) {
    people.note("the command line", done);
    eprintln!("{}", printable(done));
}

impl<Action: clap::Subcommand> Args<Action> {
    fn open(&self, may_make: bool) -> Result<People> {
        let folder = self.data.as_deref().context("give the server's data folder with --data")?;
        ensure!(may_make || folder.join(FILE_NAME).exists(), "{} is not a data folder", folder.display());
        People::open(folder).with_context(|| format!("cannot use the data folder {}", folder.display()))
    }
}

impl Args<UserAction> {
    pub fn run(self) -> Result<()> {
        let people = self.open(matches!(self.action, UserAction::Add { .. }))?;
        let done = match self.action {
            UserAction::Add { name, role } => people.add_user(&NewUser { name, role, password: ask_password()? })?,
            UserAction::Role { name, role } => {
                people.change_user(&people.user_named(&name)?, &UserChange::Role(role))?
            }
            UserAction::Password { name } => {
                people.change_user(&people.user_named(&name)?, &UserChange::Password(ask_password()?))?
            }
            UserAction::Remove { name } => people.remove_user(&people.user_named(&name)?)?,
            UserAction::List => {
                let rows = people.users()?.into_iter().map(|user| vec![user.name, user.role.to_string()]);
                return print_table(&[vec!["name".into(), "role".into()]].into_iter().chain(rows).collect::<Vec<_>>());
            }
        };
        report(&people, &done);
        Ok(())
    }
}

impl Args<TokenAction> {
    pub fn run(self) -> Result<()> {
        let people = self.open(false)?;
        match self.action {
            TokenAction::Add { user, name, role } => {
                let (done, token) = people.add_token(&people.user_named(&user)?, &NewToken { name, role })?;
                report(&people, &done);
                println!("{}", token.secret.unwrap_or_default());
            }
            TokenAction::Revoke { id } => report(&people, &people.revoke(id, None)?),
            TokenAction::List => {
                let heading = ["id", "user", "name", "role", "made"].map(String::from).to_vec();
                let rows = people.tokens(None)?.into_iter().map(|token| {
                    vec![
                        token.id.to_string(),
                        token.user,
                        token.name,
                        token.role.to_string(),
                        time::date(time::day(token.made_s)),
                    ]
                });
                print_table(&[heading].into_iter().chain(rows).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }
}
