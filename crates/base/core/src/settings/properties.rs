//! Each setting reads every spelling of a value as that value, and refuses the rest by name.

use std::os::unix::ffi::OsStringExt;

use log::LevelFilter;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// What an env file or a hurried user does to a value: letter case, padding and quotes.
#[derive(Clone, Debug)]
struct Typing {
    capitals: u64,
    padding: [String; 4],
    quote: &'static str,
}

fn typing() -> impl Strategy<Value = Typing> {
    (any::<u64>(), prop::array::uniform4("[ \t\r\n]{0,2}"), select(&["", "\"", "'"]))
        .prop_map(|(capitals, padding, quote)| Typing { capitals, padding, quote })
}

impl Typing {
    fn read<T>(&self, setting: &Setting<T>, value: impl Display) -> Result<Option<T>, String> {
        let Self { capitals, padding: [a, b, c, d], quote } = self;
        let case = |(index, letter): (usize, char)| match capitals >> (index % 64) & 1 {
            0 => letter,
            _ => letter.to_ascii_uppercase(),
        };
        let value: String = value.to_string().char_indices().map(case).collect();
        setting
            .interpret(format!("{a}{quote}{b}{value}{c}{quote}{d}").as_ref())
            .map_err(|error| error.to_string())
    }
}

fn is_read_or_refused_by_name<T>(setting: &Setting<T>, text: &OsStr) -> bool {
    match setting.interpret(text) {
        Ok(value) => value.is_none() == unpadded(text).is_none(),
        Err(error) => {
            let message = error.to_string();
            message.starts_with(setting.variable) && message.ends_with(setting.takes)
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_size_is_its_number_times_its_unit(typing in typing(), number in prop_oneof![1..3000_u128, 1..1_u128 << 64], power in 1..=4_usize, gap in " ?", suffix in "(b|ib)?") {
        let (bytes, unit) = (number << (10 * power), ["k", "m", "g", "t"][power - 1]);
        let expected = usize::try_from(bytes).ok().filter(|&bytes| bytes >= 1 << 20).map(Limit::AtMost);
        prop_assert_eq!(typing.read(&STAGING, format_args!("{number}{gap}{unit}{suffix}")).ok().flatten(), expected);
    }

    #[test]
    fn a_number_is_taken_whole_or_refused(typing in typing(), number in prop_oneof![-5..300_i128, -(1_i128 << 70)..1 << 70, (1_i128 << 32) - 3..(1 << 32) + 3]) {
        let threads = usize::try_from(number).ok().filter(|&threads| threads <= 256).map(Limit::AtMost);
        prop_assert_eq!(typing.read(&THREADS, number).ok().flatten(), threads);
        prop_assert_eq!(typing.read(&DEVICE, number).ok().flatten(), u32::try_from(number).ok());
        prop_assert_eq!(typing.read(&DEVICE, format_args!("cuda:{number}")).ok().flatten(), u32::try_from(number).ok());
        prop_assert_eq!(typing.read(&NVSHMEM_SLOTS, number).ok().flatten(), usize::try_from(number).ok());
    }

    #[test]
    fn every_word_for_off_means_off_everywhere(typing in typing(), word in select(&["0", "off", "no", "false", "none"])) {
        prop_assert_eq!(typing.read(&THREADS, word), Ok(Some(Limit::AtMost(0))));
        prop_assert_eq!(typing.read(&STAGING, word), Ok(Some(Limit::AtMost(0))));
        prop_assert_eq!(typing.read(&GDR, word), Ok(Some(GdrChoice::OFF)));
        prop_assert_eq!(loudest(&typing.read(&LOG, word).unwrap().unwrap()), LevelFilter::Off);
    }

    #[test]
    fn a_route_reads_back_as_it_is_printed(typing in typing(), route in select(&[Route::Buffered, Route::Direct, Route::Cufile])) {
        prop_assert_eq!(typing.read(&FILE_ROUTE, route), Ok(Some(Some(route))));
    }

    #[test]
    fn a_release_is_the_same_in_each_spelling(typing in typing(), minor in 0..100_u32, patch in 0..100_u32) {
        let code = 20000 + minor * 100 + patch;
        for text in [format!("2.{minor}"), format!("2.{minor}.{patch}"), format!("v2.{minor}.{patch}-1"), code.to_string()] {
            prop_assert_eq!(typing.read(&NCCL_VERSION, text), Ok(Some((2, minor))));
        }
    }

    #[test]
    fn a_filter_is_as_loud_as_its_loudest_part(typing in typing(), levels in prop::array::uniform2(select(Vec::from_iter(LevelFilter::iter()))), gap in " ?") {
        let [general, loader] = levels;
        let filter = typing.read(&LOG, format_args!("{general},{gap}gpushim::loader{gap}={gap}{loader}"));
        prop_assert_eq!(loudest(&filter.unwrap().unwrap()), general.max(loader));
    }

    #[test]
    fn padding_alone_means_unset(typing in typing()) {
        prop_assert_eq!(typing.read(&STAGING, ""), Ok(None));
    }

    #[test]
    fn any_bytes_give_a_value_or_a_named_refusal(bytes in prop_oneof![any::<Vec<u8>>(), "(gpushim|warn|[-+0-9.,:=/ \"'vekmgib]){0,24}".prop_map(String::into_bytes)]) {
        let text = OsString::from_vec(bytes);
        prop_assert!(is_read_or_refused_by_name(&LOG, &text));
        prop_assert!(is_read_or_refused_by_name(&DEVICE, &text));
        prop_assert!(is_read_or_refused_by_name(&THREADS, &text));
        prop_assert!(is_read_or_refused_by_name(&STAGING, &text));
        prop_assert!(is_read_or_refused_by_name(&GDR, &text));
        prop_assert!(is_read_or_refused_by_name(&FILE_ROUTE, &text));
        prop_assert!(is_read_or_refused_by_name(&NCCL_VERSION, &text));
        prop_assert!(is_read_or_refused_by_name(&NVSHMEM_SLOTS, &text));
    }
}
