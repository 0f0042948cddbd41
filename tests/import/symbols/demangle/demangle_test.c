/* C++ and Rust names. */
#include "import/symbols/demangle/demangle.h"
#include "tests/support/demangling.h"

TEST(plain_names_stay_as_stored)
{
    CHECK_NAMES({""}, {"main"}, {"_"}, {"-[Photo decode:]"}, {"_Zone"}, {"_RunLoop"}, {"__ZN3foo"},
                {"i"}, {"photo::hash"}, {"photo::h0123"}, {"Z3foov"});
}

TEST(cxx_is_spelt_as_in_instruments)
{
    CHECK_NAMES({"__ZN5photo6decodeEPKci", "photo::decode(char const*, int)"},
                {"_ZNK5photo5Image5widthEv", "photo::Image::width() const"},
                {"__Z1fI1AEDaT_S2_", "auto f<A>(A, A)"},
                {"__Z4sortI3BoxIS0_IiEEEvv", "void sort<Box<Box<int>>>()"},
                {"__ZZ4mainENKUliE_clEi", "main::'lambda'(int)::operator()(int) const"},
                {"__ZZ4mainENKUlvE0_clEv", "main::'lambda0'()::operator()() const"},
                {"__ZN5PhotoUt_3runEv", "Photo::'unnamed'::run()"},
                {"__Z4eachU13block_pointerFviE", "each(void (int) block_pointer)"},
                {"__Z5blendDv4_fDn", "blend(float vector[4], std::nullptr_t)"},
                {"__Z6decodev.cold.1", "decode() (.cold.1)"},
                {"____Z6decodev_block_invoke_2", "invocation function for block in decode()"});
}

TEST(cxx_constructor_template_with_a_version_tag_is_read)
{
    struct buffer out = {0};
    assert_true(demangle(TEXT("__ZN3BoxC2B8ne200100IiEEOT_"), &out));
    assert_contains(buffer_string(&out), "<int>(int&&)");
    buffer_clear(&out);
}

/* f(A, P<A, A>, P<P<A, A>, P<A, A>>, ...), where each parameter is twice the last. */
static void add_doubling_cxx(struct buffer *name, int levels)
{
    buffer_add_string(name, "_Z1f1A1PIS_S_E");
    for (int i = 0; i < levels; i++) {
        const char last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        buffer_printf(name, "S0_IS%c_S%c_E", last, last);
    }
}

TEST(cxx_is_bounded)
{
    struct buffer name = {0}, out = {0};
    add_doubling_cxx(&name, 9);
    assert_true(demangle(buffer_text(&name), &out));
    assert_contains(buffer_string(&out), "f(A, P<A, A>, P<P<A, A>, P<A, A>>, ");

    buffer_truncate(&name, 0);
    add_doubling_cxx(&name, 35);
    assert_stays_mangled(buffer_text(&name));

    /* Six nested expansions of a pack of 100. */
    buffer_truncate(&name, 0);
    buffer_add_string(&name, "_Z1fIJ");
    add_repeated(&name, "i", 100);
    buffer_add_string(&name, "EEv");
    add_repeated(&name, "DpPFvT_", 6);
    add_repeated(&name, "E", 6);
    assert_stays_mangled(buffer_text(&name));

    buffer_truncate(&name, 0);
    buffer_add_string(&name, "_Z1f");
    add_repeated(&name, "1AI", 2000);
    assert_stays_mangled(buffer_text(&name));
    buffer_clear(&name);
    buffer_clear(&out);
}

TEST(legacy_rust_loses_its_hash_and_escapes)
{
    CHECK_NAMES(
        {"__ZN5photo6decode17h0123456789abcdefE", "photo::decode"},
        {"_ZN5photo6decode17h0123456789abcdefE.llvm.42", "photo::decode"},
        {"__ZN5photo3run28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
         "photo::run::{{closure}}"},
        {"_$LT$$RF$a..B$u20$as$u20$c..D$LT$$LP$T$C$$BP$U$RP$$GT$$GT$::fmt::h0123456789abcdef",
         "<&a::B as c::D<(T,*U)>>::fmt"},
        {"photo::_$u7b$x$u7d$::h0123456789abcdef (.llvm.42)", "photo::{x}"},
        {"photo::caf$ue9$::$u1b$::h0123456789abcdef", "photo::café::$u1b$"});
}

TEST(rust_v0_is_read)
{
    CHECK_NAMES(
        {"__RNvCs1a_5photo6decode", "photo::decode"},
        {"_RNvCs1a_5photo6decode.llvm.42", "photo::decode"},
        {"_RNCNvC5photo3runs_0", "photo::run::{closure#1}"},
        {"_RNSNvC5photo3run6vtable", "photo::run::{shim:vtable#0}"},
        {"_RNvMC5photoNtB2_5Image3new", "<photo::Image>::new"},
        {"_RNvXC5photoINtB2_3BoxhENtC4core4Drop4drop", "<photo::Box<u8> as core::Drop>::drop"},
        {"_RINvC1a1fRShQAmj4_TbEPzEC1b", "a::f::<&[u8], &mut [u32; 4], (bool,), *const !>"},
        {"_RINvC1a1fFG_UKCRL0_eEjE", "a::f::<for<'a> unsafe extern \"C\" fn(&'a str) -> usize>"},
        {"_RINvC1a1fDINtC1a2FnhEp6OutputuNtC1a4SendEL_E",
         "a::f::<dyn a::Fn<u8, Output = ()> + a::Send>"},
        {"_RINvC1a1fKln2a_Kb1_Kc78_KRe6869_KpE", "a::f::<-42, true, 'x', \"hi\", _>"},
        {"_RINvC1a1fKVNtC1a1PS1xh1_1yAh2_h3_EEE", "a::f::<a::P { x: 1, y: [2, 3] }>"},
        {"_RNvC1au7caf_dma", "a::café"}, {"_RNvB_1a"}, {"_RNvB9_1a"});
}

TEST(rust_v0_is_bounded)
{
    struct buffer name = {0};
    buffer_add_string(&name, "_RINvC1a1f");
    add_repeated(&name, "R", 5000);
    buffer_add_string(&name, "hE");
    assert_stays_mangled(buffer_text(&name));

    /* Tuples of the tuple within, twice. The innermost, `h`, is at position 48. */
    buffer_truncate(&name, strlen("_RINvC1a1f"));
    add_repeated(&name, "T", 40);
    buffer_add_char(&name, 'h');
    for (int at = 48; at > 8; at--)
        buffer_printf(&name, "B%c_E", "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKL"[at - 1]);
    buffer_add_char(&name, 'E');
    assert_stays_mangled(buffer_text(&name));
    buffer_clear(&name);
}

RUN_TESTS(cmocka_unit_test(plain_names_stay_as_stored),
          cmocka_unit_test(cxx_is_spelt_as_in_instruments),
          cmocka_unit_test(cxx_constructor_template_with_a_version_tag_is_read),
          cmocka_unit_test(cxx_is_bounded),
          cmocka_unit_test(legacy_rust_loses_its_hash_and_escapes),
          cmocka_unit_test(rust_v0_is_read), cmocka_unit_test(rust_v0_is_bounded))
