//! Logins and API tokens. Only their digests are stored.

use anyhow::{Result, ensure};
use prachprint_shared::{
    time,
    wire::{NewToken, Role, Token, User},
};
use rusqlite::params;
use sha2::{Digest, Sha256};

use super::{People, checked_name};
use crate::database::{Missing, Sql, named_at};

const MOST_TOKENS_EACH: usize = 100;

/// Whoever shows a secret that is still good.
#[derive(Clone)]
pub struct Bearer {
    /// With the token's role, if that is the lower.
    pub user: User,
    /// The token's name; none for a login.
    pub token: Option<String>,
}

fn digest(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}

impl People {
    fn issue(&self, user: &User, expires_s: Option<f64>, token: Option<(&str, Role)>) -> Result<(u64, String)> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes)?;
        let (secret, database) = (format!("prachprint_{}", hex::encode(bytes)), self.0.lock());
        database.run("DELETE FROM secrets WHERE expires_s < ?", [time::now_s()])?;
        let (name, role) = token.map(|(name, role)| (name, role.to_string())).unzip();
        let values = params![digest(&secret), user.id, time::now_s(), expires_s, name, role];
        database.run("INSERT INTO secrets VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)?;
        Ok((database.last_insert_rowid().unsigned_abs(), secret))
    }

    pub fn log_in(&self, user: &User, lifetime_s: f64) -> Result<String> {
        Ok(self.issue(user, Some(time::now_s() + lifetime_s), None)?.1)
    }

    pub fn log_out(&self, secret: &str) -> Result<()> {
        self.0.lock().run("DELETE FROM secrets WHERE digest = ? AND name IS NULL", [digest(secret)]).map(drop)
    }

    pub fn bearer(&self, secret: &str) -> Result<Option<Bearer>> {
        let query = "SELECT users.id, users.name, users.role, coalesce(secrets.role, users.role), secrets.name
            FROM secrets JOIN users ON users.id = user WHERE digest = ? AND coalesce(expires_s > ?, true)";
        let found = self.0.lock().rows(query, (digest(secret), time::now_s()), |row| {
            let role = Role::min(named_at(row, 2)?, named_at(row, 3)?);
            Ok(Bearer { user: User { id: row.get(0)?, name: row.get(1)?, role }, token: row.get(4)? })
        });
        Ok(found?.pop())
    }

    /// Gives what was done, in words, too.
    pub fn add_token(&self, user: &User, NewToken { name, role }: &NewToken) -> Result<(String, Token)> {
        let name = checked_name(name)?;
        ensure!(*role <= user.role, "{} is {}, so their token cannot be {role}", user.name, user.role);
        ensure!(
            self.tokens(Some(user))?.len() < MOST_TOKENS_EACH,
            "the limit is {MOST_TOKENS_EACH} tokens: revoke one"
        );
        let (id, secret) = self.issue(user, None, Some((name, *role)))?;
        let token = Token {
            id,
            user: user.name.clone(),
            name: name.into(),
            role: *role,
            made_s: time::now_s(),
            secret: Some(secret),
        };
        Ok((format!("Made the {role} token {name} for {}", user.name), token))
    }

    /// One account's, or everyone's.
    pub fn tokens(&self, of: Option<&User>) -> Result<Vec<Token>> {
        let query = "SELECT secrets.id, users.name, secrets.name, secrets.role, made_s FROM secrets JOIN users ON users.id = user
            WHERE secrets.name IS NOT NULL AND user = coalesce(?, user) ORDER BY secrets.id";
        self.0.lock().rows(query, [of.map(|user| user.id)], |row| {
            Ok(Token {
                id: row.get(0)?,
                user: row.get(1)?,
                name: row.get(2)?,
                role: named_at(row, 3)?,
                made_s: row.get(4)?,
                secret: None,
            })
        })
    }

    /// Gives what was done, in words.
    pub fn revoke(&self, id: u64, of: Option<&User>) -> Result<String> {
        let token =
            self.tokens(of)?.into_iter().find(|token| token.id == id).ok_or_else(|| Missing(format!("token {id}")))?;
        self.0.lock().run("DELETE FROM secrets WHERE id = ?", [id])?;
        Ok(format!("Revoked the token {} of {}", token.name, token.user))
    }
}
