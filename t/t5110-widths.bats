#!/usr/bin/env bats
load helpers

# takes COLUMNS NAME: the summary of counters pads NAME as it pads so many ASCII letters.
takes() {
    local padding
    padding=$(printf '%*s' $((7 - $1)) '')
    printf '[{"ph":"i","ts":1,"args":{"counters.%s":1}}]' "$2" | trace2counters --summary >out
    has "$2$padding         1 " <out
}

@test "columns line up after combining marks, emoji and East Asian text, in any locale" {
    for locale in C C.UTF-8; do
        export LC_ALL=$locale
        takes 3 abc
        takes 1 $'e\xcc\x81'     # e, with a combining acute accent
        takes 2 $'a\xe2\x80\x8db' # a zero-width joiner
        takes 4 漢字
        takes 4 한글
        takes 2 ｶﾅ
        takes 2 🔥
        takes 2 ⚡
        takes 1 𝑥
        takes 1 ﬁ
        takes 2 का
    done
}
