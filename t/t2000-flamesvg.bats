#!/usr/bin/env bats
# The static picture.
load helpers

# An attribute of the rectangle of the frame with this name.
rect() {
    grep -F "<title>$1 (" | grep -o '<rect[^>]*' | sed "s/.* $2=\"\([^\"]*\)\".*/\1/"
}

small() {
    lines "main;idle 1000" "main;work 2000" "main;work;read_[k] 1000"
}

@test "titles give exact weights and shares under a root called all" {
    small | flamesvg | titles | is "all (4,000 samples, 100%)" "idle (1,000 samples, 25.00%)" \
        "main (4,000 samples, 100.00%)" "read (1,000 samples, 25.00%)" "work (3,000 samples, 75.00%)"
}

@test "--reverse draws what stackreverse gives" {
    stackcollapse "$FIXTURES/demo.perf.txt.gz" >folded
    flamesvg --reverse folded | grep '^<g><title>' >want
    wc -l <want | at_least 500
    stackreverse folded | flamesvg | grep '^<g><title>' | cmp want
}

@test "the picture is reproducible, and renders without scripts" {
    small | flamesvg >one.svg
    small | tac | flamesvg -j1 --hash | cmp one.svg
    rsvg-convert -o one.png one.svg
    head -c 4 one.png | has PNG
    [ "$(small | flamesvg --random | grep '^<g>')" != "$(grep '^<g>' one.svg)" ]
}

@test "geometry follows the options" {
    small | flamesvg --width 420 | rect work width | is 300
    small | flamesvg --height 30 | rect work height | is 29
    small | flamesvg | rect work x | is 305
    small | flamesvg --sort weight | rect work x | is 10
    small | flamesvg | rect all y | is 90
    small | flamesvg --inverted | rect all y | is 42
    lines "b 1" "a 1" "b 2" | flamesvg --flamechart | rect b x | is 10 600
}

@test "--minwidth leaves out narrow frames, in pixels or percent" {
    small | flamesvg --minwidth 25% | titles | wc -l | is 5
    small | flamesvg --minwidth 26% | titles | wc -l | is 3
    small | flamesvg --minwidth 300 | titles | wc -l | is 3
}

@test "--total, --factor, --countname and the unit change the numbers" {
    small | flamesvg --total 8000 | has "work (3,000 samples, 37.50%)"
    small | warns "--total is less" flamesvg --total 5
    small | flamesvg --factor 0.001 --countname ms | has "work (3 ms, 75.00%)"
    lines "# unit: ns" "a 1200000000" | flamesvg >graph.svg
    has "a (1,200,000,000 ns, 100.00%)" <graph.svg
    has "1.20 s" <graph.svg
    lines "# unit: bytes" "a 4194304" | flamesvg | has "4.0 MiB"
}

@test "hostile text stays text" {
    local text=$'</text>]]>--><!-- -- & " \x01 \xff \xef\xbf\xbf -'
    lines "${text//;/} 1" | flamesvg --title "$text" --subtitle "$text" --notes "$text" --countname "$text" \
        --nametype "$text" --fonttype "$text" >graph.svg
    xmllint --noout graph.svg
    xmllint --xpath 'string(//*[@id="title"])' graph.svg | is '</text>]]>--><!-- -- & " � � � -'
}

@test "--encoding reads names that are not UTF-8" {
    printf 'caf\xe9 1\n' | flamesvg --encoding ISO-8859-1 | xmllint --encode UTF-8 - | has "café (1"
    misused "includes ASCII" flamesvg --encoding UTF-16
}

@test "every palette draws, and marks choose colours" {
    for palette in hot mem io wakeup chain java js perl red green blue aqua yellow purple orange; do
        small | flamesvg --color="$palette" | rect work fill
    done | sort -u | wc -l | at_least 10
    lines "a_[k] 1" "b_[j] 1" | flamesvg --colors java --bgcolors '#102030' >graph.svg
    rect a fill <graph.svg | has ",0)"
    rect b fill <graph.svg | grep -E 'rgb\(([0-9]+),2[0-9][0-9],\1\)'
    has '#102030' <graph.svg
    misused "hot, mem" flamesvg --colors plaid
}

@test "--cp keeps colours, and entries that it does not use" {
    lines "work->rgb(1,2,3)" "Jar::operator->->rgb(4,5,6)" >palette.map
    small | flamesvg --cp | rect work fill | is "rgb(1,2,3)"
    has "Jar::operator->->rgb(4,5,6)" <palette.map
    has "idle->rgb(" <palette.map
}

@test "--nameattr adds links, titles and attributes" {
    printf 'work\thref=http://example.org/?a&b\tclass=x\tg_extra=class="y" opacity="0.5"\nidle\ttitle=Zzz\n' >attributes
    small | flamesvg --nameattr attributes >graph.svg
    xmllint --noout graph.svg
    has '<a xlink:href="http://example.org/?a&amp;b" class="x" opacity="0.5" target="_top">' <graph.svg
    has "<title>Zzz</title>" <graph.svg
    lines "work href" >attributes
    small | fails "attributes:1: expected" flamesvg --nameattr attributes
}

@test "negative stacks are left out with a warning, and nothing to draw is an error" {
    lines "a 5" "b -2" | warns "left out 1 stack with a negative weight" flamesvg
    titles <out | is "a (5 samples, 100.00%)" "all (5 samples, 100%)"
    lines "a 0" | fails "nothing to draw" flamesvg
    lines "a 18446744073709551615" "b 1" | fails overflows flamesvg
}

@test "--nameattr warns of what can run, and --strict refuses it" {
    for pairs in 'onclick=go()' 'OnMouseOver=go()' 'href=javascript:go()' 'href=  JaVaScRiPt:go()' \
        $'href=\x01 \x1fjavaScript:go()' 'xlink:href=data:text/html,x' 'href=vbscript:go' \
        $'href=#a\thref=javascript:go()' 'g_extra=class="x" onload="go()"' "a_extra=href=' javascript:go()'" \
        'style=fill: URL( "//example.org/a" )' 'style=fill:u\72l(a)' 'filter=url(#a) url(b.svg)' 'ping=//example.org'; do
        lines $'idle\tclass=x' "work"$'\t'"$pairs" >attributes
        small | warns "attributes:2: " flamesvg --nameattr attributes
        xmllint --noout out
        small | fails "can run a script" flamesvg --strict --nameattr attributes
        [ ! -s out ]
    done
    lines $'work\tonclick=go()' >attributes
    small | flamesvg -q --nameattr attributes | has '<g onclick="go()">'
}

@test "--nameattr passes harmless attributes in silence" {
    lines $'work\thref=https://example.org/javascript:data:\tstyle=fill:url(#a);stroke:rgb(1,2,3)\ttitle=onclick=url(a)' \
        $'idle\thref=data/idle.html\tclass=on\tdata-url=url(a)' >attributes
    small | quietly flamesvg --strict --nameattr attributes | has 'xlink:href="data/idle.html"'
}
