//! Tokens, codes and passwords.

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use crate::pools::HASHING;
use crate::problem::Problem;

/// Without `0`, `O`, `1` and `I`, since a code is read from a projector.
const LETTERS: &[u8; 32] = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    bytes
}

pub fn token() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(random::<24>())
}

pub fn code(length: usize) -> String {
    random::<32>()[..length]
        .iter()
        .map(|byte| char::from(LETTERS[usize::from(byte % 32)]))
        .collect()
}

pub fn digest(secret: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(secret))
}

/// One pass over 46 MiB. The system gets a block of that size back at once, whereas glibc keeps
/// several of the default 19 MiB.
fn hasher() -> Argon2<'static> {
    Params::new(46 << 10, 1, 1, None).expect("these are within Argon2's bounds").into()
}

pub async fn hash(password: String) -> Result<String, Problem> {
    HASHING
        .run(move || hasher().hash_password(password.as_bytes()).map(|hash| hash.to_string()))
        .await?
        .map_err(Problem::internal)
}

/// Takes as long without a hash as with one, so the time tells nothing of which names exist.
pub async fn matches(password: String, hash: Option<String>) -> Result<bool, Problem> {
    let Some(hash) = hash else { return self::hash(password).await.map(|_| false) };
    HASHING
        .run(move || {
            PasswordHash::new(&hash)
                .is_ok_and(|hash| hasher().verify_password(password.as_bytes(), &hash).is_ok())
        })
        .await
}
