//! The file names under which a library is installed.

/// Whether `name` is `link_name` with nothing but a version after it.
pub(super) fn is_version_of(link_name: &str, name: &str) -> bool {
    let is_version = |rest: &str| rest.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    name.strip_prefix(link_name).is_some_and(is_version)
}
