/* Small edge lists and CSV files, as people save them. */
#include "tests/unit/read/load.h"

#include <stdlib.h>
#include <string.h>

#define NUMBERS "1>2|2>3|3>1"
#define NAMES "a>b|b>c|c>a"
#define BY_NAME(source, target) .has_columns = true, .columns = {{source, 0}, {target, 0}}
#define BY_PLACE(source, target) .has_columns = true, .columns = {{NULL, source}, {NULL, target}}

static const struct {
    const char *text, *edges;
    struct read_options options;
} readable[] = {
    {"source,target\n", "", {0}},
    {"4 5\n5 6\n6 4\n6 6\n4 4\n4 5\n", "4>4|4>5|4>5|5>6|6>4|6>6", {0}},
    {"9 3\n3 7\n7 5\n5 3\n0 9", "0>9|3>7|5>3|7>5|9>3", {0}},
    {"7 9007199254740993\n9007199254740993 9007199254740992\n9007199254740992 7\n",
     "7>9007199254740993|9007199254740992>7|9007199254740993>9007199254740992",
     {0}},
    {"ash\telm\nelm\toak\noak\tash\noak\tyew\n", "ash>elm|elm>oak|oak>ash|oak>yew", {0}},
    {"# nightly export\nfrom,to\np,q\n\nq,r\nr,p\n", "p>q|q>r|r>p", {0}},
    {"7 007\n\"7\" +7\n-0 -1\n", "7>+7|7>007|-0>-1", {0}},

    /* Line ends, marks and padding. */
    {"\xef\xbb\xbf"
     "1 2\r\n2 3\r\n3 1\r\n\x1a",
     NUMBERS,
     {0}},
    {"1 2\r2 3\r3 1\r", NUMBERS, {0}},
    {"  1   2  \n\t2\t3\n \n3 \t 1\n", NUMBERS, {0}},
    {"1\t\t2\n2\t\t3\n3\t\t1\n", NUMBERS, {0}},
    {"a\tb\nb c\nc\ta\n", NAMES, {0}},
    {"1, 2\n2 ,3\n 3 , 1 \n", NUMBERS, {0}},
    {"a,b,\n,,\nb,c,\nc\xc2\xa0,a,,\n", NAMES, {0}},
    {",,1,2\n,,2,3\n,,3,1\n", NUMBERS, {0}},
    {"% sym\n1 2 # first\n  # aside\n2 3\n3 1\n", NUMBERS, {0}},

    /* Separators, and columns that hold other separators. */
    {"a;b\nb;c\nc;a\n", NAMES, {0}},
    {"a|b\nb|c\nc|a\n", NAMES, {0}},
    {"1;2;0,5\n2;3;1,5\n3;1;2,5\n", NUMBERS, {0}},
    {"a b 0,5\nb c 1,5\nc a 2,5\n", NAMES, {0}},
    {"a b {'w': 1, 'n': \"x y\"}\nb c {'w': 2, 'n': 3}\nc a {}\n", NAMES, {0}},
    {"1 2 4\n2 3\n3 1 -2\n", NUMBERS, {0}},
    {"New York,Los Angeles\n", "New York>Los Angeles", {0}},
    {"Lee, A\tRoe, B\n", "Lee, A>Roe, B", {0}},
    {"1:2\n2:3\n3:1\n", NUMBERS, {.separator = ":"}},
    {"a,b c\n", "a,b>c", {.separator = "whitespace"}},
    {"a b\tc,d\n", "a b>c,d", {.separator = "tab"}},

    /* Quotes. */
    {"a,b,\"it is\nso long\na note\nof many\nshort lines\"\n", "a>b", {0}},
    {"Title line\nfrom\tto\n1 2\n2 3\n3 1\n", NUMBERS, {0}},
    {"\"1\",\"2\"\n2,\"3\"\n \"3\" ,1\n", NUMBERS, {0}},
    {"\"a,\"\"b\"\"\",\" c\"\n", "a,\"b\"> c", {0}},
    {"from,to,note\na,b,\"one\n# two\nx,y\"\nb,c,5\" disk\nc,a,\"\"\n", NAMES, {0}},
    {"\"New York\" \"Los Angeles\"\n", "New York>Los Angeles", {0}},
    {"\"#a\",\"#b\"\n", "#a>#b", {0}},

    /* Headers and titles. */
    {"SOURCE,Target\na,b\nb,c\nc,a\n", NAMES, {0}},
    {"id,Dst,weight,Src\n1,b,5,a\n2,c,5,b\n3,a,5,c\n", NAMES, {0}},
    {",source,target\n0,1,2\n1,2,3\n2,3,1\n", NUMBERS, {0}},
    {"FromNodeId\tToNodeId\na\tb\nb\tc\nc\ta\n", NAMES, {0}},
    {"node_1,node_2\na,b\nb,c\nc,a\n", NAMES, {0}},
    {"v,u\n2,1\n3,2\n1,3\n", NUMBERS, {0}},
    {"who whom\n1 2\n2 3\n3 1\n", NUMBERS, {0}},
    {"who,whom,times\na,b,1\nb,c,2\nc,a,3\n", NAMES, {0}},
    {"Source Node Target Node Weight\n1 2 5\n2 3 5\n3 1 5\n", NUMBERS, {0}},
    {"#id,source,target\n7,1,2\n8,2,3\n9,3,1\n", NUMBERS, {0}},
    {"Flights from Oslo to Rome\nMay 2024,,\n\nfrom,to,n\na,b,1\nb,c,1\nc,a,1\n", NAMES, {0}},
    {"sep=;\nfrom;to\na;b\nb;c\nc;a\n", NAMES, {0}},
    {"\xef\xbb\xbf\"SEP=;\"\r\na,x;b,y\r\n", "a,x>b,y", {0}},
    {"sep=:\n1:2\n2:3\n3:1\n", NUMBERS, {.header = CHOICE_NO}},
    {"sep=;\na;x,b\n", "a;x>b", {.separator = ","}},
    {"Ends,,Values\nfrom,to,n\na,b,1\nb,c,1\nc,a,1\n", NAMES, {0}},
    {"1 2\n#N/A means none\n2 3\n3 1\n", NUMBERS, {0}},
    {"\"#N/A\",a\n", "#N/A>a", {0}},
    {"sep=a b\n", "sep=a>b", {0}},
    {"My graph\nsrc dst\n1 2\n2 3\n3 1\n", NUMBERS, {0}},
    {"Friends\n1,2\n2,3\n3,1\n", NUMBERS, {0}},
    {"from,to\na,b\n\xef\xbb\xbf"
     "from,to\nb,c\nc,a\n",
     NAMES,
     {0}},
    {"who,whom\na,b\nb,c\nc,a\n", NAMES, {.header = CHOICE_YES}},
    {"3\n1 2\n2 3\n3 1\n", NUMBERS, {.header = CHOICE_YES}},
    {"n,x,y\n7,b,a\n8,c,b\n9,a,c\n", NAMES, {BY_NAME("Y", "x")}},
    {"# when x y\n7 1 2\n8 2 3\n9 3 1\n", NUMBERS, {BY_NAME("x", "y")}},
    {"a -> b\nb -> c\nc -> a\n", NAMES, {BY_PLACE(0, 2)}},

    /* Prefixes. */
    {"17,17\n007,x\n", "a007>mx|a17>m17", {.prefixes = {"a", "m"}}},
    {"17 17\n", "17>m17", {.prefixes = {"", "m"}}},
    {"7,17\n07,\"a\"\"b\"\n", "17>-17|107>-a\"b", {.prefixes = {"1", "-"}}},
    {"to,from\n1,2\nto,from\n", "s2>t1", {.prefixes = {"s", "t"}}},

    /* The apostrophe of CSV output. */
    {"'@a,'b\n\"'=\"\"\",'\n", "=\">'|@a>'b", {.escaped = true}},
    {"'@a,b\n", "p@a>b", {.escaped = true, .prefixes = {"p"}}},
    {"'@a,b\n", "'@a>b", {0}},

    /* First rows that are edges. */
    {"from,to\na,b\n", "a>b|from>to", {.header = CHOICE_NO}},
    {"node1 node2\nnode3 node4\n", "node1>node2|node3>node4", {0}},
    {"start end\nstart a\n", "start>a|start>end", {0}},
    {"u v\nx y\n", "u>v|x>y", {0}},
    {"a b\nb c\n1 2\n", "1>2|a>b|b>c", {0}},
    {"a,b,NA\nc,d,1\n", "a>b|c>d", {0}},
    {"c p\np a\nt v\n", "c>p|p>a|t>v", {0}},
    {"t 1 5\nu 2 5\n", "t>1|u>2", {0}},
    {"3 2\n2 3\n1 3\n", "1>3|2>3|3>2", {0}},
    {"3 3\n2 3\n1 3\n1 2\n", "1>2|1>3|2>3|3>3", {.format = "edgelist"}},
};

START_TEST(gives_the_edges)
{
    struct load load = {.options = readable[_i].options, .delivery = _i % 2 ? BY_PIPE : BY_FILE};
    expect_edges(&load, load_string(&load, readable[_i].text), readable[_i].edges);
}
END_TEST

static const struct {
    const char *text;
    uint64_t line;
    const char *words;
    struct read_options options;
} refused[] = {
    {"1 2\n\n# c\n3\n", 4, "'3' has 1 field", {0}},
    {"1,2\r\n2,3\r\n3 1\r\n", 3, "split at ','", {0}},
    {"Title\nfrom\tto\tw\n1\t2\t5\n1\t\t5\n", 4, "the target is empty", {0}},
    {"1,2\r2,\r", 2, "the target is empty", {0}},
    {"1\t2\t5\n1\t\t5\n", 2, "the target is empty", {0}},
    {"a,b,\"x\ny\"\nb,c,z\nc\n", 4, "no target", {0}},
    {"a,b\nb,c\nc,\"d\ne,f\n", 3, "not closed", {0}},
    {"a,b\nb,c\n\"c\"d,e\n", 3, "follows a closing quote", {0}},
    {"a,b\nb,Zo\xeb\n", 2, "encoding=windows-1252", {0}},
    {"a,b\nc,\n", 2, "the target is empty", {.prefixes = {"s", "t"}}},
    {"from,to\nLee, A,Roe\n", 2, "the header has 2", {0}},
    {"a b\nNew York Boston\n", 2, "other rows have 2", {0}},
    {"a -> b\n", 1, "'->' seems to be split", {0}},
    {"(0, 1) (0, 2)\n", 1, "'(0' seems to be split", {0}},
    {"1 2\n2 3\n3, 1\n", 3, "'3,' seems to be split", {0}},
    {"u,v\n-,-\n1,2\n", 2, "dashes", {0}},
    {"| a | b |\n|---|:-:|\n| 1 | 2 |\n", 2, "dashes", {0}},
    {"a,b;c\nd,e;f\n", 0, "give separator", {0}},
    {"id,who,whom\n1,2,3\n", 1, "give columns", {0}},
    {"origin,count\na,3\n", 1, "give columns", {0}},
    {"source_id,source_name,target_id,target_name\n1,a,2,b\n", 1, "give columns", {0}},
    {"\"from\" \"to\"\n\"1\" 5 6\n\"2\" 6 7\n", 1, "row number", {0}},
    {"My graph\nsource target\na b\n", 1, "could be an edge", {0}},
    {"Edge list 2024\n1 2\n2 3\n", 1, "could be an edge", {0}},
    {"from,to\n#DIV/0!,2\n2,3\n", 2, "spreadsheet's error", {0}},
    {"1\t2\n#N/A\t3\n", 2, "spreadsheet's error", {0}},
    {"1,2\n2,#N/A\n#REF!,3\n", 2, "the target '#N/A' is a spreadsheet's", {0}},
    {"x,y\n1,2\n", 1, "no column is named 'z'", {BY_NAME("x", "z")}},
    {"x,y,y\n1,2,3\n", 1, "more than one", {BY_NAME("x", "y")}},
    {"1 2\n", 1, "no target", {BY_PLACE(0, 2)}},

    /* What a failed export leaves. */
    {"", 0, "empty", {0}},
    {"", 0, "empty", {.format = "csv", .header = CHOICE_YES}},
    {"\xef\xbb\xbf\r\n", 0, "empty", {0}},
    {"# nothing\n\n", 0, "empty", {0}},
    {",,\n,,\n", 0, "empty", {0}},

    /* Other formats. */
    {"v 0 1\nv 1 1\ne 0 1 0\n", 1, "tve", {0}},
    {"My query\nt 2 1\nv 0 0 1\nv 1 0 1\ne 0 1\n", 1, "tve", {0}},
    {"t,2,1\nv,0,0,1\nv,1,0,1\ne,0,1\n", 1, "tve", {0}},
    {"3 3\n2 3\n1 3\n1 2\n", 1, "METIS", {0}},
    {"3\n2 1 2\n1 0\n1 0\n", 1, "format=lad", {0}},
    {"0 1 2 3\n1 2 3\n2 3\n", 1, "adjacency list", {0}},
    {"1: 2 3\n2: 1 3\n3: 1 2\n", 1, "adjacency list", {0}},
    {"ash: elm oak\nelm:\n", 1, "adjacency list", {0}},
    {"0,1,1\n1,0,1\n1,1,0\n", 1, "adjacency matrix", {0}},
    {"graph [\n node [\n", 1, "GML", {0}},
    {"digraph G {\n a -> b\n}\n", 1, "DOT", {0}},
    {"[[1,2],[2,3]]", 1, "JSON", {0}},
    {"<?xml version=\"1.0\"?>\n", 1, "XML", {0}},
    {"*Vertices 2\n*Edges\n1 2\n", 1, "Pajek", {0}},
    {"\x93NUMPY\x01", 0, "npy", {0}},
    {"notes\n%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n", 2, "first", {0}},
};

START_TEST(names_the_cause)
{
    struct load load = {.options = refused[_i].options};
    expect_refusal(&load, load_string(&load, refused[_i].text), refused[_i].line,
                   refused[_i].words);
}
END_TEST

START_TEST(refuses_wide_text)
{
    static const char little[] = "\xff\xfe"
                                 "1\0 \0"
                                 "2\0\n",
                      big[] = "\0"
                              "1\0 \0"
                              "2\0\n";
    struct load load = {0};
    expect_refusal(&load, load_bytes(&load, little, sizeof little), 0, "UTF-16");
    expect_refusal(&load, load_bytes(&load, big, sizeof big - 1), 0, "UTF-16");
    expect_refusal(&load, load_bytes(&load, "1 2\n2 \0\n", 8), 2, "NUL");
}
END_TEST

START_TEST(refuses_unusable_options)
{
    static const struct read_options unusable[] = {
        {.format = "gml"},
        {.separator = ""},
        {.separator = ",,"},
        {.separator = "\""},
        {BY_PLACE(1, 1)},
        {BY_NAME("a", "b"), .header = CHOICE_NO},
        {.prefixes = {NULL, "\xff"}},
    };
    for (int i = 0; i < COUNT(unusable); i++) {
        struct load load = {.options = unusable[i]};
        ck_assert(!load_string(&load, "a b\n"));
        ck_assert_int_eq(load.err.kind, ERR_INVALID_PARAMS);
    }
}
END_TEST

static const struct {
    const char *text, *format, *separator;
    bool header;
    uint64_t title_lines;
} decisions[] = {
    {"1 2\n", "edgelist", " ", false, 0},
    {"# From\tTo\n1\t2\n", "edgelist", "\t", false, 0},
    {"from\tto\n1\t2\n", "csv", "\t", true, 0},
    {"Title\n\n# note\nMay;\nu;v\n1;2\n", "csv", ";", true, 2},
};

START_TEST(tells_what_it_decided)
{
    struct load load = {.options.directed = _i % 2 ? CHOICE_YES : CHOICE_AUTO};
    ck_assert(load_string(&load, decisions[_i].text));
    ck_assert_str_eq(load.result.format, decisions[_i].format);
    ck_assert_str_eq(load.result.separator, decisions[_i].separator);
    ck_assert_int_eq(load.result.header, decisions[_i].header);
    ck_assert_uint_eq(load.result.title_lines, decisions[_i].title_lines);
    ck_assert_int_eq(load.result.edges.directed, _i % 2);
    expect_edges(&load, true, "1>2");
}
END_TEST

static const struct {
    const char *text, *columns;
    struct read_options options;
} columns_used[] = {
    {"1 2 3\n", "0 1 ", {0}},
    {"1 2 3\n", "0 1 2 ", {.weighted = true}},
    {"Weight,TO,From\n1,2,3\n", "From TO Weight ", {.weighted = true}},
    {"x,y,z\n1,2,3\n", "z x ", {BY_PLACE(2, 0)}},
    {"# when src dst\n7 1 2\n", "1 2 ", {0}},
    {"x,x\n1,2\n", "0 1 ", {0}},
    {"Zo\xeb,Zo\xc3\xab\n1,2\n", "0 Zo\xc3\xab ", {0}},
    {"Source Node Target Node\n1 2\n", "0 1 ", {0}},
};

START_TEST(tells_the_columns)
{
    struct load load = {.options = columns_used[_i].options};
    ck_assert_msg(load_string(&load, columns_used[_i].text), "%s", load.err.message);
    struct text told = {0};
    for (size_t i = 0; i < load.result.column_count; i++) {
        const struct column_used *column = &load.result.columns[i];
        if (column->name[0])
            text_print(&told, "%s ", column->name);
        else
            text_print(&told, "%u ", column->position);
    }
    ck_assert_str_eq(told.bytes, columns_used[_i].columns);
    free(told.bytes);
    load_free(&load);
}
END_TEST

static const struct {
    const char *text;
    bool warns;
    struct read_options options;
} first_rows[] = {
    {"person,friend\nann,bob\nbob,cy\n", true, {0}},
    {"person,friend\nann,bob\nperson,friend\nbob,cy\n", true, {0}},
    {"\"the \"\"one\"\"\",other\nann,bob\n", true, {.prefixes = {"s", "t"}}},
    {"7,8\nann,bob\n", true, {0}},
    {"person,friend\nann,bob\n", false, {.header = CHOICE_NO}},
    {"person,friend\nann,bob\n", false, {.header = CHOICE_YES}},
    {"ann,bob\ncy,ann\n", false, {0}},
    {"ann,bob\ncy,bob\n", false, {0}},
    {"ann,bob\nbob,ann\n", false, {0}},
    {"1,2\n3,4\n", false, {0}},
    {"1,ann\n2,bob\n", false, {0}},
};

START_TEST(warns_of_an_edge_that_may_be_a_header)
{
    struct load load = {.options = first_rows[_i].options};
    ck_assert_msg(load_string(&load, first_rows[_i].text), "%s", load.err.message);
    ck_assert_int_eq(strstr(load.result.warnings[WARNING_FIRST_ROW], "header=true") != NULL,
                     first_rows[_i].warns);
    load_free(&load);
}
END_TEST

static const struct {
    const char *text, *stray;
} spellings[] = {
    {"1,2.0\n2,1.0\n", "'1.0'"}, {"1,2\n2,NaN\n", "'NaN'"}, {"1;2\n2;1,200\n", "'1,200'"},
    {"1.0,2.0\n", NULL},         {"7,007\n7,1e5\n", NULL},  {"1,10.0.0.1\n", NULL},
};

START_TEST(warns_of_a_name_among_integers_that_may_be_one)
{
    struct load load = {0};
    ck_assert_msg(load_string(&load, spellings[_i].text), "%s", load.err.message);
    const char *warning = load.result.warnings[WARNING_ODD_NAME];
    ck_assert(spellings[_i].stray ? strstr(warning, spellings[_i].stray) != NULL : !*warning);
    load_free(&load);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_edges, 0, COUNT(readable));
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT(refused));
    tcase_add_test(tests, refuses_wide_text);
    tcase_add_test(tests, refuses_unusable_options);
    tcase_add_loop_test(tests, tells_what_it_decided, 0, COUNT(decisions));
    tcase_add_loop_test(tests, tells_the_columns, 0, COUNT(columns_used));
    tcase_add_loop_test(tests, warns_of_an_edge_that_may_be_a_header, 0, COUNT(first_rows));
    tcase_add_loop_test(tests, warns_of_a_name_among_integers_that_may_be_one, 0, COUNT(spellings));
}
