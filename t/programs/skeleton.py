"""skeleton.py RECORDING BINARY OUTPUT

Copies of a binary only what unwinding the recording needs: the headers, the notes, and the CFI of
the functions that it has addresses in. All else becomes zeros, so the copy compresses to little.
"""
import re
import struct
import subprocess
import sys

recording, binary, output = sys.argv[1:]


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def recorded_addresses():
    """Every word of the recording, as an address of the binary. Text lies at its file offset."""
    events = run("perf", "script", "--show-mmap-events", "-F", "comm", "-i", recording)
    text = re.search(r"\[(\w+)\((\w+)\) @ (\w+) .* r-xp " + re.escape(binary), events)
    start, size, offset = (int(number, 0) for number in text.groups())
    data = open(recording, "rb").read()
    words = struct.unpack_from(f"{len(data) // 8}Q", data)
    return {word - start + offset for word in words if start <= word < start + size}


def thin_cfi(cfi, address, wanted):
    """Joins each run of unwanted entries into one that covers no code."""
    thin = bytearray(len(cfi))
    filler = None
    at = 0
    while length := struct.unpack_from("I", cfi, at)[0]:
        end = at + 4 + length
        parent, start, size = struct.unpack_from("IiI", cfi, at + 4)
        start += address + at + 8
        if parent == 0 or any(start <= each <= start + size for each in wanted):
            thin[at:end] = cfi[at:end]
            filler = None
        else:
            if filler is None:
                filler = at
                struct.pack_into("I", thin, at + 4, parent)
            struct.pack_into("I", thin, filler, end - filler - 4)
        at = end
    return thin


run("objcopy", "--strip-all", "-R", ".eh_frame_hdr", "-R", ".gnu_debuglink", binary, output)
whole = open(output, "rb").read()
programs, sections, _, _, program_size, program_count = struct.unpack_from("QQIHHH", whole, 32)
skeleton = bytearray(len(whole))
headers_end = programs + program_size * program_count
skeleton[:headers_end] = whole[:headers_end]
skeleton[sections:] = whole[sections:]
for name, *numbers in re.findall(r"\] (\.\S+) +\w+ +(\w+) (\w+) (\w+)", run("readelf", "-SW", output)):
    address, offset, size = (int(number, 16) for number in numbers)
    part = slice(offset, offset + size)
    if name == ".eh_frame":
        skeleton[part] = thin_cfi(whole[part], address, recorded_addresses())
    elif name == ".shstrtab" or name.startswith(".note"):
        skeleton[part] = whole[part]
open(output, "wb").write(skeleton)
