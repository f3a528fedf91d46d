#!/usr/bin/env bats
# stackcollapse on SVGs that are joined, or that unpack to too much.
load helpers
load limited

# bomb HEAD FILL: an SVG whose profile is the bytes HEAD, then 3,000 MiB of FILL. Both are in hex.
bomb() {
    # shellcheck disable=SC2016 # JavaScript's own templates
    node -e '
        const part = (bytes) => `<part>${require("zlib").deflateSync(bytes).toString("base64")}</part>\n`;
        const [head, fill] = process.argv.slice(1).map((hex) => Buffer.from(hex, "hex"));
        const filled = Buffer.alloc(2 ** 20 - (2 ** 20 % fill.length), fill);
        console.log(`<svg ><metadata id="stacktools-profile" data-version="1">`);
        console.log(part(head) + part(filled).repeat(3000) + "</metadata></svg>");' "$1" "$2" >bomb.svg
}

@test "joined SVGs are read like separate ones" {
    lines "a;b 1" "c 2" | flamesvg >one.svg
    lines "c 5" "d 7" | flamesvg >two.svg
    cat one.svg two.svg one.svg | quietly stackcollapse --strict | is "a;b 2" "c 9" "d 7"
}

@test "what is joined to an SVG and cannot be read is reported" {
    lines "a 1" | flamesvg >one.svg
    lines "b 1" | flamesvg --static >static.svg
    cat one.svg static.svg | warns "left out 1 of 2 joined SVGs" stackcollapse
    is "a 1" <out
    cat static.svg one.svg | fails "left out 1 of 2 joined SVGs" stackcollapse --strict
    { cat one.svg && lines "b 1"; } | fails "left out what follows the SVG" stackcollapse --strict
    { cat one.svg && sed '/<\/metadata>/,$d' one.svg; } | fails "damaged or cut short" stackcollapse
}

@test "a profile of many parts comes back whole" {
    seq -f 'main;a_rather_long_name_so_that_the_names_fill_several_parts_%06g 3' 40000 >folded
    flamesvg folded | stackcollapse | cmp - folded
}

@test "parts that unpack to nonsense are refused" {
    needs_memory_limit
    for head in "" 0001000101610001000100; do
        bomb "$head" 00
        fails "damaged or cut short" limited stackcollapse bomb.svg
    done
}

@test "parts that unpack to too much are refused" {
    needs_memory_limit
    local chart=02010001016100 # with one name
    bomb 000100ffffffff03 00 # a billion names
    fails "unpacks to more than the limit" limited stackcollapse bomb.svg
    bomb 000100ffff7f "ff7f$(printf '%032768d' 0)" # two million names of 16 KiB
    fails "unpacks to more than the limit" limited stackcollapse bomb.svg
    bomb "${chart}ffffffff03" 000002 # a billion rows
    fails "unpacks to more than the limit" limited stackcollapse bomb.svg
    bomb "${chart}ffff7f00904e$(printf '%020000d' 0)02" 904e0002 # two million rows that share 10,000 frames
    fails "unpacks to more than the limit" limited stackcollapse bomb.svg
}
