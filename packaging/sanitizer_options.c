/* `gpushim run --sim` preloads this, for descendants that replace the ASAN_OPTIONS which it has set.
 * AddressSanitizer would refuse to start them, since another library is loaded before its own. */
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
