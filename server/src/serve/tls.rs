//! The server's certificate: the user's, or one made on first start.

use std::{io::Write, path::Path, sync::Arc};

use anyhow::{Context, Result};
use axum_server::tls_rustls::RustlsConfig;
use rustls::{
    ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use sha2::{Digest, Sha256};

use super::door::Door;
use crate::output::NewFile;

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but the provider that has takes minutes more to build"
)]
pub fn ciphers() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Gives the certificate's SHA-256 fingerprint too.
pub fn configure(door: &Door, folder: &Path) -> Result<(RustlsConfig, String)> {
    let (certificate, key) = match door.tls_cert.clone().zip(door.tls_key.clone()) {
        Some(given) => given,
        None => {
            let own = (folder.join("certificate.pem"), folder.join("key.pem"));
            if !own.0.exists() {
                make(door, &own.0, &own.1)?;
            }
            own
        }
    };
    let unreadable = || format!("cannot read a PEM certificate from {}", certificate.display());
    let chain = CertificateDer::pem_file_iter(&certificate)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .with_context(unreadable)?;
    let digest = Sha256::digest(chain.first().with_context(unreadable)?);
    let key = PrivateKeyDer::from_pem_file(&key)
        .with_context(|| format!("cannot read a PEM private key from {}", key.display()))?;
    let config = ServerConfig::builder_with_provider(ciphers())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .context("the key does not fit the certificate")?;
    let fingerprint = digest.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(":");
    Ok((RustlsConfig::from_config(Arc::new(config)), fingerprint))
}

fn make(door: &Door, certificate: &Path, key: &Path) -> Result<()> {
    let host = gethostname::gethostname().to_string_lossy().into_owned();
    let mut names = vec![format!("{host}.local"), host, "localhost".into(), "127.0.0.1".into()];
    names.retain(|name| name.is_ascii());
    names.extend(Some(door.listen.ip()).filter(|address| !address.is_unspecified()).map(|address| address.to_string()));
    let mut details = rcgen::CertificateParams::new(names)?;
    details.distinguished_name.push(rcgen::DnType::CommonName, "prachprint");
    let pair = rcgen::KeyPair::generate()?;
    // The certificate comes last, as it says that both are there.
    let mut key = NewFile::create(key)?;
    key.file.write_all(pair.serialize_pem().as_bytes())?;
    key.finish(&[])?;
    NewFile::create(certificate)?.finish(details.self_signed(&pair)?.pem().as_bytes())
}
