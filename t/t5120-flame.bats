#!/usr/bin/env bats
# stacktop --flame
load helpers

small() {
    lines "main;parse;lex 30" "main;parse 20" "main;draw 25" "main;a 5" "main;b;c 5" "main 15"
}

# graph COLUMNS OPTION...: only the boxes.
graph() {
    COLUMNS=$1 stacktop --flame "${@:2}" | awk '!NF { part++; next } part == 1'
}

@test "widths follow weights, and what is too narrow is summed and said" {
    small | graph 40 | is "[main 100%                             ]" "[parse 50%         ][draw 25%]::::" "[lex 30%   ]"
    small | COLUMNS=40 stacktop --flame | tr '\n' ' ' | has "hold 10, 10% of the width"
    small | graph "" | awk 'NR == 1 { print length }' | is 80
    lines "a 999" "b 1" | COLUMNS=80 stacktop --flame | has "hold 1, 0.1% of the width"
}

@test "no line of a real profile is wider than the terminal" {
    stackcollapse --header "$FIXTURES/cpu-header.txt.gz" >in
    for columns in 5 23 80 211; do
        COLUMNS=$columns stacktop --flame in | wc -L | is $columns
    done
}

@test "--callers, --callees, --user, -n and events" {
    small | graph 20 --callees parse | is "[parse 50%         ]" "[lex 30%   ]"
    small | graph 12 --callers lex | is "[lex 30%   ]" "[parse 30% ]" "[main 30%  ]"
    small | graph 12 -n 1 | is "[main 100% ]"
    small | COLUMNS=80 stacktop --flame -n 2 | has "Deeper frames are not shown"
    small | COLUMNS=80 stacktop --flame -n 3 | lacks "Deeper"
    printf 'read;vfs_read_[k]\ttime=1 weight=2\n' | graph 12 --user | is "[read 100% ]"
    small | fails "such as: parse" stacktop --flame --callees pars
    misused "leave out" stacktop --flame --tsv
    misused "leave out" stacktop --flame --timeline 1s
}

@test "a diff shows changes, and what vanished" {
    lines "m;gone 40 0" "m;grew 10 40" "m;shrinking 20 19" | graph 40 |
        is "[m -11                                 ]" "[gone -40      ][grew +30      ][-shri.]"
}

@test "a name keeps its method" {
    while IFS='|' read -r columns name label; do
        lines "$name 1" | graph "$columns" | sed 's/ *]$/]/' | is "[$label]"
    done <<'END'
30|std::vector<std::pair<int, char>>::push_back|std::vector::push_back 100%
24|std::vector<int>::push_back(int const&)|vector::push_back 100%
12|std::vector<int>::push_back|push_back
10|std::vector<int>::push_back|push_b..
18|github.com/a/pkg.(*T).Run.func1|Run.func1 100%
12|ns::Functor::operator()|operator()
10|[libcrypto.so.3]|[libcr..
END
}

@test "wide characters and control bytes keep the boxes in line" {
    lines "日本語の関数の名前 1" $'a\e[2J\xff 1' | graph 22 | is "[a�[2J�   ][日本語.. ]"
}

@test "zero and negative weights are explained, and one sample is singular" {
    lines "a 0" | stacktop --flame | has "every weight is 0"
    lines "a 3" "b -1" | stacktop --flame | has "widths ignore the sign"
    lines "# unit: samples" "a 1" | stacktop --flame | sed -n 1p | is "Total: 1 sample"
    lines "# unit: samples" $'a\ttime=1 weight=1' | stacktop --timeline 1s | sed -n 1p | is "Total: 1 sample"
}

@test "colour is only for a terminal that wants it" {
    small >in
    stacktop --flame in | lacks $'\e'
    NO_COLOR='' TERM=xterm script -qec 'stacktop --flame in' /dev/null | has ";48;5;"
    COLUMNS='' NO_COLOR=1 script -qec 'stty cols 40; stacktop --flame in' /dev/null | tr -d '\r' |
        cmp <(COLUMNS=40 stacktop --flame in)
}
