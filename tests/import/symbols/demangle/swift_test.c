/* Swift names, spelt here from the grammar for a module `App`. */
#include "import/symbols/demangle/demangle.h"
#include "tests/support/demangling.h"

TEST(functions_show_labels_and_no_types)
{
    CHECK_NAMES(
        {"_$s3App3runyyF", "run()"}, {"$s3App5ImageV6resize2to_ySi_SbtF", "Image.resize(to:_:)"},
        {"$s3App5ImageV4drawyySiF", "Image.draw(_:)"},
        {"$s3App5ImageV4load4fromACSS_tYaKFZ", "static Image.load(from:)"},
        {"$s3App3mapyq_xr0_lF", "map<A, B>(_:)"}, {"$s3App3allyyxxQpRvzlF", "all<each A>(_:)"},
        {"$s3App3sumyyxSlRzSi7ElementRtzlF", "sum<A>(_:)"},
        {"$s3App5ImageV2eeoiySbAC_ACtFZ", "static Image.== infix(_:_:)"},
        {"$s3App6hidden4_ABCLLyyF", "hidden()"}, {"$s3App3runyyF.cold.1", "run()"},
        {"$S3App3runyyF", "run()"}, {"$e3App3runyyF", "run()"},
        {"_T03App3runySi5count_tF", "run(count:)"});
}

TEST(members_are_named_by_their_role)
{
    CHECK_NAMES(
        {"$s3App5CacheC4sizeACSi_tcfC", "Cache.__allocating_init(size:)"},
        {"$s3App5ImageVACycfC", "Image.init()"}, {"$s3App5CacheCfD", "Cache.__deallocating_deinit"},
        {"$s3App5CacheCfd", "Cache.deinit"}, {"$s3App5ImageV5widthSivg", "Image.width.getter"},
        {"$s3App5ImageV4doneyycvW", "Image.done.didset"},
        {"$s3App5ImageVyS2iciM", "Image.subscript.modify"},
        {"$s3App5ImageV5widthSivpfi", "variable initialization expression of Image.width"},
        {"$s3App3runyySiFfA_", "default argument 0 of run(_:)"},
        {"$sSa3AppE6middlexvg", "Array.middle.getter"},
        {"$sSa3AppSiRszlE3sumSiyF", "Array<A>.sum()"},
        {"$sSD3AppSSRszrlE4dumpyyF", "Dictionary<>.dump()"});
}

TEST(local_things_come_before_their_context)
{
    CHECK_NAMES({"$s3App3runyyFyycfU0_SbyXEfu_", "implicit closure #1 in closure #2 in run()"},
                {"$s3App3runyyF4stepL_yyF", "step #1 () in run()"},
                {"$s3App3runyyF4stepL_yyYbF", "step #1 @Sendable () in run()"},
                {"$s3App3runyyF5StateL0_V4nextyyF", "next() in State #2 in run()"},
                {"$s3App3runyyF5totalL_Sivg", "getter of total #1 in run()"},
                {"$s3App3runyyF3logfMf0_", "freestanding macro expansion #2 of log in run()"});
}

TEST(thunks_and_specializations_say_what_they_serve)
{
    CHECK_NAMES({"$s3App3runyyFyycfU_TA", "partial apply for closure #1 in run()"},
                {"$s3App4ViewC4drawyyFTo", "@objc View.draw()"}, {"$s3App3runyyYaFTY2_", "run()"},
                {"$s3App3runyyxlFSi_Tg5Tf4d_nTm", "specialized run<A>(_:)"},
                {"$s3App3runyyxlFSi_Tt0g5", "specialized run<A>(_:)"},
                {"$s3App3runyyyyXEF4bodySiTf1c_n", "specialized run(_:)"},
                {"$s3App5ImageVSHAASH9hashValueSivgTW",
                 "protocol witness for Hashable.hashValue.getter in conformance Image"},
                {"$s3App5ImageVACSHAAWl",
                 "lazy protocol witness table accessor for type Image and conformance Image"},
                {"$sSiSSs5Error_pIeghHyozo_SiSSsAA_pIegnrzo_TR",
                 "thunk for @escaping @callee_guaranteed @Sendable @async (@unowned Int) -> "
                 "(@owned String, @error @owned Error)"},
                {"$s3App5CacheC6shared_WZ", "one-time initialization function for shared"},
                {"$s3App5ImageV5widthSivpACTK", "key path getter for Image.width : Image"},
                {"$s3App5ImageVwxx", "destroy for Image"});
}

TEST(types_have_their_sugar)
{
    CHECK_NAMES({"$sSDySSSaySiSgGGWOh", "outlined destroy of [String : [Int?]]"},
                {"$s3App3BoxV3LidVySi_SSGD", "Box<Int>.Lid<String>"},
                {"$sSi1x_SSdtD", "(x: Int, String...)"}, {"$sypSgD", "Any?"},
                {"$sSH_SEpSgD", "(Hashable & Encodable)?"}, {"$syXlXpD", "AnyObject.Type"},
                {"$sSimD", "Int.Type"}, {"$sSH_pmD", "Hashable.Protocol"},
                {"$s5IndexSlQyd_0_D", "B1.Collection.Index"},
                {"$sScTyyts5NeverOGD", "Task<(), Never>"},
                {"$sSiz_SSXxD", "{ var Int, let String }"},
                {"$s3App4bodyQryFQOyQo_D", "<<opaque return type of body()>>.0"});
}

TEST(identifiers_reuse_words_and_decode_punycode)
{
    CHECK_NAMES({"$s3App10ImageCacheV05clearbC0yyF", "ImageCache.clearImageCache()"},
                {"$s3App10ImageCacheV0C3KeyVD", "ImageCache.CacheKey"},
                {"$s3App007caf_dmayyF", "café()"}, {"$s3App1PV_A3CtD", "(P, P, P, P)"});
}

TEST(what_cannot_be_read_stays_as_stored)
{
    CHECK_NAMES({"$s"}, {"$s3App"}, {"$s3App3runyF"}, {"$s3App3runyyFSi"}, {"$sAZD"}, {"$s9App"},
                {"$s3App0Z0V"}, {"$sSiySi_SiGD"}, {"$s99999999999999999999a"}, {"$x3App3runyyF"});
}

static void check_bounded(const char *head, const char *piece, size_t count, const char *tail)
{
    struct buffer name = {0};
    buffer_add_string(&name, head);
    add_repeated(&name, piece, count);
    buffer_add_string(&name, tail);
    assert_true(name.length <= MAX_MANGLED_BYTES);
    assert_stays_mangled(buffer_text(&name));
    buffer_clear(&name);
}

TEST(depth_work_and_output_are_bounded)
{
    check_bounded("$sSi", "Sg", 4000, "D");
    check_bounded("$s3App", "1aV", 2000, "D");
    check_bounded("$sSi_", "S2000000000i", 100, "tD");
    check_bounded("$sxr", "2000000000_", 100, "luD");

    /* Each dictionary has the last one for its key and for its value. */
    struct buffer name = {0};
    buffer_add_string(&name, "$sSiSg_");
    for (int i = 0; i < 25; i++)
        buffer_printf(&name, "SDyA2%cG", 'A' + i);
    CHECK_NAMES(
        {"$sSiSg_SDyA2AGSDyA2BGtD", "(Int?, [Int? : Int?], [[Int? : Int?] : [Int? : Int?]])"});
    check_bounded(buffer_string(&name), "", 0, "tD");
    buffer_clear(&name);
}

RUN_TESTS(cmocka_unit_test(functions_show_labels_and_no_types),
          cmocka_unit_test(members_are_named_by_their_role),
          cmocka_unit_test(local_things_come_before_their_context),
          cmocka_unit_test(thunks_and_specializations_say_what_they_serve),
          cmocka_unit_test(types_have_their_sugar),
          cmocka_unit_test(identifiers_reuse_words_and_decode_punycode),
          cmocka_unit_test(what_cannot_be_read_stays_as_stored),
          cmocka_unit_test(depth_work_and_output_are_bounded))
