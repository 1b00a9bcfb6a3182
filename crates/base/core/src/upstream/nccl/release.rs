//! Which NCCL is calling, since releases differ under the same names.

use std::ffi::{c_int, c_void};
use std::ops::RangeInclusive;
use std::ptr::NonNull;

use super::functions;
use crate::loader::{self, Caller};
use crate::os::{FirstUse, Mutex, PerProcess};
use crate::{Result, bail, error, settings};

const OLDEST: u32 = 18;
const NEWEST: u32 = 32;
const VERIFIED: RangeInclusive<u32> = OLDEST..=NEWEST;
const SEVERAL: &str = "this process links several NCCL releases to libgpushim, which can serve only one";

/// A minor version of NCCL 2 to behave as.
struct Choice {
    minor: u32,
    /// Why it may not be the right one.
    doubt: Option<String>,
}

const UNDETECTED: &str = "the code that calls NCCL's wrappers has no ncclGetVersion that can be found";

/// Whether nothing tells the release.
pub(super) fn is_guessed() -> bool {
    choose().is_ok_and(|choice| choice.doubt.as_deref() == Some(UNDETECTED))
}

/// The minor version of NCCL 2 to behave as.
pub(super) fn minor() -> Result<u32> {
    static MINOR: FirstUse<Result<u32>> = FirstUse::new();
    MINOR.get_or_try(|| Ok(choose().map(announce)))?.clone()
}

fn announce(Choice { minor, doubt }: Choice) -> u32 {
    static LAST_DOUBT: PerProcess<Mutex<Option<String>>> = PerProcess::new();
    if let Some(doubt) = doubt
        && LAST_DOUBT.get().lock().replace(doubt.clone()).as_ref() != Some(&doubt)
    {
        log::warn!(
            "{doubt}, so libgpushim behaves as the wrappers of NCCL 2.{minor} do. \
             Set GPUSHIM_NCCL_VERSION to confirm that release or to choose another"
        );
    }
    minor
}

/// Fails if an NCCL that needs other behaviour has been loaded since the choice was made.
pub(super) fn check_newcomers() -> Result<()> {
    /// The count of loads at the time, and the outcome.
    type Check = (u64, Result<()>);
    static LAST_CHECK: PerProcess<Mutex<Option<Check>>> = PerProcess::new();
    let loads = loader::load_count();
    if let Some((_, outcome)) = LAST_CHECK.get().lock().as_ref().filter(|(then, _)| *then == loads) {
        return outcome.clone();
    }
    let outcome = choose().and_then(|choice| match choice.minor == minor()? {
        true => {
            announce(choice);
            Ok(())
        }
        false => Err(error!(Unsupported, "{SEVERAL}")),
    });
    *LAST_CHECK.get().lock() = Some((loads, outcome.clone()));
    outcome
}

fn choose() -> Result<Choice> {
    if let Some(release) = settings::NCCL_VERSION.get()? {
        return verified(release);
    }
    let ours = ["_Z19ncclCudaLibraryInitv", "ncclCudaLibraryInit"];
    let callers = loader::callers(&loader::version_function!(ncclGetVersion), &ours);
    let choices = callers.iter().map(choice_for).collect::<Result<Vec<_>>>()?;
    if choices.windows(2).any(|pair| pair[0].minor != pair[1].minor) {
        bail!(Unsupported, "{SEVERAL}");
    }
    let guess = || Choice { minor: NEWEST, doubt: Some(UNDETECTED.into()) };
    Ok(choices.into_iter().max_by_key(|choice| choice.doubt.is_some()).unwrap_or_else(guess))
}

fn verified((major, minor): (u32, u32)) -> Result<Choice> {
    if major != 2 || !VERIFIED.contains(&minor) {
        bail!(
            Unsupported,
            "the wrappers of NCCL {major}.{minor} have not been verified. If they match those of a release \
             from 2.{OLDEST} to 2.{NEWEST}, set GPUSHIM_NCCL_VERSION to that release"
        );
    }
    Ok(Choice { minor, doubt: None })
}

/// A function's C++ name holds its parameter types, and each driver function has a variable of its own. So a
/// newer NCCL that wants more than we have shows that in its symbols.
fn choice_for(caller: &Caller) -> Result<Choice> {
    let release @ (major, minor) = release_of_host(caller.version_function);
    if release <= (2, NEWEST) {
        return verified(release);
    }
    let newer = format!("NCCL {major}.{minor} is newer than any that has been verified");
    let is_of_wrappers =
        |name: &str| ["pfn_cu", "nccl", "wrap_gdr", "Gdr"].iter().any(|part| name.contains(part));
    let Some(symbols) = caller.symbols(is_of_wrappers) else {
        bail!(
            Unsupported,
            "{newer}, and its file cannot be read; set GPUSHIM_NCCL_VERSION=2.{NEWEST} to try it"
        );
    };
    let is_never_set =
        |name: &str| name.strip_prefix("pfn_").is_some_and(|function| !functions::has(function));
    if let Some(symbol) =
        symbols.iter().find(|symbol| is_never_set(&symbol.name) || caller.cannot_bind(symbol))
    {
        bail!(
            Unsupported,
            "{newer}, and uses {}, which libgpushim lacks; upgrade libgpushim, or keep NCCL's own wrappers",
            symbol.name
        );
    }
    Ok(Choice { minor: NEWEST, doubt: Some(format!("{newer}. It links to nothing that libgpushim lacks")) })
}

fn release_of_host(get_version: NonNull<c_void>) -> (u32, u32) {
    type GetVersion = unsafe extern "C" fn(&mut c_int) -> c_int;
    let mut code = 0;
    // SAFETY: this is NCCL's public function of that signature, which only stores a constant.
    unsafe { std::mem::transmute::<NonNull<c_void>, GetVersion>(get_version)(&mut code) };
    release_of(code as u32)
}

fn release_of(code: u32) -> (u32, u32) {
    // Up to 2.8 the code has one digit fewer.
    match code {
        code @ ..10000 => (code / 1000, code / 100 % 10),
        code => (code / 10000, code / 100 % 100),
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_code_of_either_length_gives_its_release(major in 2..4_u32, minor in 0..100_u32, patch in 0..100_u32) {
        let scale = if (major, minor) <= (2, 8) { 1000 } else { 10000 };
        assert_eq!(release_of(major * scale + minor * 100 + patch), (major, minor));
    }
}
