//! Accounts and their passwords.

use anyhow::{Result, anyhow, ensure};
use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use parking_lot::Mutex;
use prachprint_shared::wire::{NewUser, Role, User, UserChange};
use rusqlite::{Connection, TransactionBehavior};

use super::{People, checked_name};
use crate::database::{Missing, Sql, named_at};

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=1024;

/// Each hash takes 19 MB and a core, so they go one at a time.
static HASHING: Mutex<()> = Mutex::new(());

fn hashed(password: &str) -> Result<String> {
    let _turn = HASHING.lock();
    Ok(Argon2::default().hash_password(password.as_bytes()).map_err(|error| anyhow!("{error}"))?.to_string())
}

fn new_password(password: &str) -> Result<String> {
    let (least, most) = (PASSWORD_CHARS.start(), PASSWORD_CHARS.end());
    ensure!(PASSWORD_CHARS.contains(&password.chars().count()), "a password has {least} to {most} characters");
    hashed(password)
}

fn users(database: &Connection) -> Result<Vec<User>> {
    database.rows("SELECT id, name, role FROM users ORDER BY name", [], |row| {
        Ok(User { id: row.get(0)?, name: row.get(1)?, role: named_at(row, 2)? })
    })
}

impl People {
    pub fn has_accounts(&self) -> Result<bool> {
        self.0.lock().value("SELECT EXISTS (SELECT 1 FROM users)", [])
    }

    pub fn users(&self) -> Result<Vec<User>> {
        users(&self.0.lock())
    }

    pub fn user_named(&self, name: &str) -> Result<User> {
        let found = self.users()?.into_iter().find(|user| user.name.eq_ignore_ascii_case(name.trim()));
        Ok(found.ok_or_else(|| Missing(format!("account named {name:?}")))?)
    }

    pub fn user(&self, id: u64) -> Result<User> {
        Ok(self.users()?.into_iter().find(|user| user.id == id).ok_or_else(|| Missing(format!("account {id}")))?)
    }

    /// Refuses a change that leaves accounts with no admin among them.
    fn change_accounts(&self, change: impl FnOnce(&Connection) -> Result<usize>) -> Result<()> {
        let mut database = self.0.lock();
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        change(&transaction)?;
        let users = users(&transaction)?;
        ensure!(
            users.is_empty() || users.iter().any(|user| user.role == Role::Admin),
            "one account must be an admin's"
        );
        Ok(transaction.commit()?)
    }

    /// Gives what was done, in words, as do the other changes.
    pub fn add_user(&self, NewUser { name, role, password }: &NewUser) -> Result<String> {
        let (name, password) = (checked_name(name)?, new_password(password)?);
        ensure!(self.user_named(name).is_err(), "there is an account named {name:?} already");
        self.change_accounts(|database| {
            database.run("INSERT INTO users VALUES (NULL, ?, ?, ?)", (name, role.to_string(), password))
        })?;
        Ok(format!("Added {name} as {role}"))
    }

    pub fn change_user(&self, User { id, name, .. }: &User, change: &UserChange) -> Result<String> {
        match change {
            UserChange::Role(role) => {
                self.change_accounts(|database| {
                    database.run("UPDATE users SET role = ? WHERE id = ?", (role.to_string(), id))
                })?;
                Ok(format!("Made {name} {role}"))
            }
            UserChange::Password(password) => {
                let password = new_password(password)?;
                self.change_accounts(|database| {
                    database.run("UPDATE users SET password = ? WHERE id = ?", (password, id))?;
                    database.run("DELETE FROM secrets WHERE user = ? AND expires_s IS NOT NULL", [id])
                })?;
                Ok(format!("Changed the password of {name}"))
            }
        }
    }

    pub fn remove_user(&self, User { id, name, .. }: &User) -> Result<String> {
        self.change_accounts(|database| database.run("DELETE FROM users WHERE id = ?", [id]))?;
        Ok(format!("Removed the account of {name}"))
    }

    /// It takes as long for a name that has no account.
    pub fn check_password(&self, name: &str, password: &str) -> Result<Option<User>> {
        let stored: Option<String> = self.0.lock().first("SELECT password FROM users WHERE name = ?", [name.trim()])?;
        let Some(stored) = stored else { return hashed(password).map(|_| None) };
        let stored = PasswordHash::new(&stored).map_err(|error| anyhow!("{error}"))?;
        let _turn = HASHING.lock();
        Argon2::default().verify_password(password.as_bytes(), &stored).ok().map(|()| self.user_named(name)).transpose()
    }
}
