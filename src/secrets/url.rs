//! The credentials in the address of a repository.

/// An address, cut where credentials may stand.
struct Parts<'a> {
    /// With its `://`, or empty.
    scheme: &'a str,
    /// What stands before the host's `@`.
    user_info: &'a str,
    host_and_path: &'a str,
    query: &'a str,
}

impl<'a> Parts<'a> {
    fn of(url: &'a str) -> Self {
        let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + "://".len()));
        let authority = rest.split('/').next().unwrap_or(rest);
        let (before_query, _) = authority.split_once('?').unwrap_or((authority, ""));
        // A password that was typed with a `/` or a `?` in it leaves a port that is no number.
        let port = before_query.rsplit(']').next().and_then(|host| host.split_once(':'));
        let has_odd_port = port.is_some_and(|(_, port)| port.parse::<u16>().is_err());
        let end_of_user = match before_query.rfind('@') {
            None if has_odd_port => rest.rfind('@'),
            found => found,
        };
        let (user_info, rest) = end_of_user.map_or(("", rest), |at| (&rest[..at], &rest[at + 1..]));
        // In a path on a disk, a `?` is an ordinary character.
        let is_web = ["http", "ftp"].iter().any(|name| scheme.to_lowercase().contains(name));
        let (host_and_path, query) = match rest.split_once(['?', '#']) {
            Some(parts) if is_web => parts,
            _ => (rest, ""),
        };
        Self { scheme, user_info, host_and_path, query }
    }

    /// A user name is part of an address for SSH, and may be a token otherwise.
    fn public_user(&self) -> &str {
        if self.scheme.is_empty() || self.scheme.contains("ssh") {
            self.user_info.split(':').next().unwrap_or_default()
        } else {
            ""
        }
    }
}

/// The address without its password, a user name that may be a token, and its query.
pub fn without_credentials(url: &str) -> String {
    let parts = Parts::of(url);
    match parts.public_user() {
        "" => format!("{}{}", parts.scheme, parts.host_and_path),
        user => format!("{}{user}@{}", parts.scheme, parts.host_and_path),
    }
}

/// Each piece that [`without_credentials`] takes out, as it was typed and as a server reads it.
pub fn credentials_of(url: &str) -> Vec<String> {
    let parts = Parts::of(url);
    let mut pieces = vec![parts.query];
    pieces.extend(parts.user_info.splitn(2, ':').filter(|piece| *piece != parts.public_user()));
    for parameter in parts.query.split('&') {
        pieces.push(parameter.split_once('=').map_or(parameter, |(_, value)| value));
    }
    let mut credentials = Vec::new();
    for piece in pieces.into_iter().filter(|piece| !piece.is_empty()) {
        credentials.push(piece.to_owned());
        credentials.push(percent_encoding::percent_decode_str(piece).decode_utf8_lossy().into());
    }
    credentials
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_url_loses_its_credentials_only() {
        for (given, kept) in [
            ("https://me:secret@example.invalid/a@b.git", "https://example.invalid/a@b.git"),
            ("https://token@example.invalid:8443/a", "https://example.invalid:8443/a"),
            ("https://me:p@ss@example.invalid/a", "https://example.invalid/a"),
            ("https://me:p/s?s#@example.invalid/a", "https://example.invalid/a"),
            ("HTTP://example.invalid/a.git?token=a@b#c", "HTTP://example.invalid/a.git"),
            ("http://[::1]:80/a@b", "http://[::1]:80/a@b"),
            ("ssh://git:secret@example.invalid/a", "ssh://git@example.invalid/a"),
            ("ssh://git@example.invalid/a", "ssh://git@example.invalid/a"),
            ("git@example.invalid:a", "git@example.invalid:a"),
            ("file:///a?b/c@d", "file:///a?b/c@d"),
        ] {
            assert_eq!(super::without_credentials(given), kept);
        }
    }
}
