#!/usr/bin/env bats
# What every tool does alike.
load helpers

tools() {
    find "$TOP/cmd" -maxdepth 1 -name '*.c' -exec basename {} .c \;
}

@test "--help has examples, and --version the name" {
    for tool in $(tools); do
        "$tool" --help | has "Examples:"
        "$tool" --version | has "$tool (stacktools) "
    done
}

@test "the help and the manual name the same options" {
    for tool in $(tools); do
        "$tool" --help | sed -n 's/^  \(-., \|    \)--\([a-z-]*\).*/\2/p' | sort >in-help
        [ -s in-help ]
        sed -n '/^\.It Fl/p' "$TOP/man/$tool.1" | grep -o 'Fl -[a-z-]*' | cut -c5- | sort -u | diff in-help -
    done
}

@test "bad usage exits 2" {
    for tool in $(tools); do
        misused "$tool: unknown or ambiguous option --nonsense" "$tool" --nonsense
        misused "-o needs an argument" "$tool" -o
    done
    misused "--threads needs a number from 1 to 64, not '0'" stackreverse --threads 0
    misused "--strict takes no argument" stackreverse --strict=yes
}

@test "options may follow files, and files merge" {
    lines "a;b 1" >one
    lines "a;b 2" "c 1" | POSIXLY_CORRECT=1 stackreverse one - --output both
    is "b;a 3" "c 1" <both
}

@test "a missing file is named" {
    fails "stackreverse: nowhere: cannot open: No such file" stackreverse nowhere
    fails ".: cannot read: Is a directory" stackreverse .
}

@test "-o keeps the old file on failure, and its mode and link on success" {
    lines old >target
    chmod 640 target
    ln -s target link
    fails "no stacks found" stackreverse -o link /dev/null
    is old <target
    lines "a 1" | stackreverse -o link
    is "a 1" <target
    [ -L link ]
    stat -c %a target | is 640
    find . -name '*.tmp' | wc -l | is 0
}

@test "-o may name the input" {
    lines "a;b 1" >same
    stackreverse same -o same
    is "b;a 1" <same
}

@test "compressed and re-encoded text reads the same" {
    lines "é;𝄞 1" "a;b 2" >plain
    stackreverse plain >want
    gzip <plain | stackreverse | cmp want
    zstd <plain | stackreverse | cmp want
    { head -n 1 plain | gzip && tail -n 1 plain | gzip; } | stackreverse | cmp want
    iconv -f UTF-8 -t UTF-16 plain | gzip | stackreverse | cmp want
    { printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE plain; } | stackreverse | cmp want
    { printf '\xef\xbb\xbf' && sed 's/.*/  &\t \r\n/' plain; } | stackreverse | cmp want
    tr '\n' '\r' <plain | stackreverse | cmp want
    head -c -1 plain | stackreverse | cmp want
}

@test "a compressed stream that is cut short is an error" {
    seq -f 'a;b%g 1' 1000 >plain
    gzip <plain | head -c -4 >cut.gz
    zstd <plain | head -c -4 >cut.zst
    fails "gzip stream is cut short" stackreverse cut.gz
    fails "zstd stream is cut short" stackcollapse cut.zst
}

@test "damage is reported once; --strict makes it fatal and -q silent" {
    lines "a 1" "oops" "b 2" "again" >in
    warns "in:2: the line does not end in a weight" stackreverse in
    has "skipped 2 damaged records of 4" <err
    is "a 1" "b 2" <out
    fails "in:2:" stackreverse --strict in
    quietly stackreverse -q in
}

@test "input that is nine tenths unreadable is an error" {
    { seq -f 'line%g' 9 && lines "a 1"; } >in
    fails "9 of 10 records unreadable" stackreverse in
}

@test "another tool's input gets the pipeline to use" {
    fails "this is perf script text, not folded stacks; run: stackcollapse" flamesvg "$FIXTURES/cpu-header.txt.gz"
    fails "stackcollapse" stackreverse "$FIXTURES/cpu-nocallchain.txt.gz"
    fails "bpftrace output" flamesvg "$FIXTURES/bpftrace-write.txt"
    fails "strace output" flamesvg "$FIXTURES/io-strace-k.txt.gz"
    printf 'a;b\tbytes=1\n' | fails "run: stackweight --by FIELD FILE | flamesvg" flamesvg
}

@test "only stackannotate links the disassemblers" {
    for tool in $(tools); do
        if ldd "$(command -v "$tool")" | grep -E 'Zydis|capstone' >&2; then echo "$tool"; fi
    done | is stackannotate
}

@test "make install and uninstall honour DESTDIR and PREFIX" {
    make -s -C "$TOP" install DESTDIR="$PWD/root" PREFIX=/opt/st
    lines "a;b 1" | root/opt/st/bin/stackreverse | is "b;a 1"
    [ -f root/opt/st/share/man/man5/stacktools-formats.5 ]
    for tool in $(tools); do
        [ -x "root/opt/st/bin/$tool" ]
        [ -f "root/opt/st/share/man/man1/$tool.1" ]
        has "--threads" <"root/opt/st/share/bash-completion/completions/$tool"
        has "--threads" <"root/opt/st/share/zsh/site-functions/_$tool"
    done
    make -s -C "$TOP" uninstall DESTDIR="$PWD/root" PREFIX=/opt/st
    find root ! -type d | wc -l | is 0
}
