//! Takes the place of the built-in `#[test]`, which only the built-in runner can collect.

use proc_macro::TokenStream;

/// Registers the function with `tests/support/runner.rs`.
#[proc_macro_attribute]
pub fn test(_arguments: TokenStream, function: TokenStream) -> TokenStream {
    let function = syn::parse_macro_input!(function as syn::ItemFn);
    let name = &function.sig.ident;
    quote::quote! {
        #function
        const _: () = {
            use crate::support::runner::{TESTS, Test};
            #[::linkme::distributed_slice(TESTS)]
            static TEST: Test = Test { path: concat!(module_path!(), "::", stringify!(#name)), body: #name };
        };
    }
    .into()
}
