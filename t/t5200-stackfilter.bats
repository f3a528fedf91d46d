#!/usr/bin/env bats
load helpers

filter() {
    lines "w-1;main;parse;lex 1" "w-2;main;run;parse;parse;lex 2" "w-2;main;run 97" | stackfilter "$@"
}

@test "--keep, --drop and --focus select" {
    filter --keep '^lex$' --drop run | is "w-1;main;parse;lex 1"
    filter --focus parse | is "parse;lex 1" "parse;parse;lex 2"
    fails "no stacks are left" filter --keep nothing
}

@test "--hide, --prune, --no-recursion and --max-depth keep the weight" {
    filter --hide '^(w-|run|parse)' | is "main 97" "main;lex 3"
    filter --hide . | is "[hidden] 100"
    filter --prune run | is "w-1;main;parse;lex 1" "w-2;main;run 99"
    filter --no-recursion | has "run;parse;lex 2"
    filter --max-depth 1 | is "w-1 1" "w-2 99"
}

@test "--no-cycles lets a function stand once, and drops what lay between its calls" {
    lines "a;b;c;b;d 1" "a;b;a;b;c 2" "a;a;a 3" "a;b;c;a;c;b 4" "c;b;a 5" "a;b;c;b 6" |
        stackfilter --no-cycles --no-merge | is "a;b;d 1" "a;b;c 2" "a 3" "a;c;b 4" "c;b;a 5" "a;b 6"
    lines "f1;g;f2;h 1" | stackfilter --rename 's/\d//' --no-cycles | is "f;h 1"
}

@test "--no-cycles takes diffs, runs and events" {
    lines "a;b;a;c 1 2" "a;c 3 4" | stackfilter --no-cycles | is "a;c 4 6"
    lines "# runs: 2 1" "a;b;a 1 2 3" "a 4 5 6" | stackfilter --no-cycles | is "# runs: 2 1" "a 5 7 9"
    printf '%s\ttime=5 weight=2\n' "a;b;a;c" "new;c;b;c" | stackfilter --no-cycles |
        is $'a;c\ttime=5 weight=2' $'new;c\ttime=5 weight=2'
}

@test "--no-cycles takes a million frames" {
    { seq -f f%.0f 500000 && seq -f f%.0f 500000 -1 2; } | paste -sd';' | sed 's/$/ 7/' |
        stackfilter --no-cycles | is "f1;f2 7"
}

@test "--min-percent folds small frames into their callers" {
    filter --min-percent 2 | is "[other] 1" "w-2;main;run 97" "w-2;main;run;parse;parse;lex 2"
    filter --hide w- --min-percent 5 | is "main 1" "main;run 99"
}

@test "--rename has groups, flags and any delimiter" {
    filter --rename 's/-\d+//' --max-depth 1 | is "w 100"
    # shellcheck disable=SC2016 # the replacement's own
    lines "a/b/c 1" | stackfilter --rename 's|(\w)/(B)|$2\1;$|i' --rename 's/\//./g' | is 'ba:$.c 1'
}

@test "options apply in the order given" {
    filter --rename s/lex/scan/ --keep scan | weight | is 3
    fails "no stacks are left" filter --keep scan --rename s/lex/scan/
}

@test "--shorten" {
    while IFS='|' read -r name short; do lines "$name 1" | stackfilter --shorten | is "${short:-$name} 1"; done <<'END'
std::vector<std::pair<int, char>>::push_back|std::vector::push_back
a<b>::operator<<|a::operator<<
std::operator<< <std::char_traits<char> >|std::operator<<
std::operator==<char>|std::operator==
std::operator-<char>|std::operator-
a::operator()<int>|a::operator()
a::operator<=>
ns::f<(1>2)>::g|ns::f::g
a<b>::operator->|a::operator->
<alloc::vec::Vec<T> as core::ops::Drop>::drop|alloc::vec::Vec::drop
github.com/a/pkg.(*T[go.shape.int]).Run|pkg.(*T).Run
java/util/List:.<init>_[j]|List:.<init>_[j]
java.util.List.add|List.add
kworker/0:1
read_[k]
END
}

@test "diffs, units and order pass through" {
    lines "# unit: ns" "b;x 1 2" "a;x 3 4" "b;y 5 6" | stackfilter --no-merge --hide 'x|y' | is "# unit: ns" "b 1 2" "a 3 4" "b 5 6"
}

@test "a bad pattern is bad usage" {
    misused "wrong at column 3: missing closing parenthesis" filter --hide 'a('
    misused "s/PATTERN/REPLACEMENT/" filter --rename a/b
}

@test "patterns match characters in UTF-8, and bytes elsewhere" {
    lines "a;café 1" $'b;caf\xe9 2' | stackfilter --rename 's/^caf.$/X/' | is "a;X 1" "b;X 2"
    # shellcheck disable=SC2016 # a group that the pattern lacks
    lines "b 1" | fails "the replacement '\$1'" stackfilter --rename 's/b/$1/'
}
