# shellcheck shell=bash
need dwarf.data
compare "Annotate the hot functions" dwarf.data "stackannotate --asm dwarf.data" \
    "perf annotate --stdio -i dwarf.data" "stackannotate dwarf.data" "stackannotate --spills dwarf.data"
