"""Write a JFR chunk of shapes that no producer at hand writes.

usage: make-jfr.py plain|compressed [idle] [dangling]

Its fields are in an order of their own, its pools follow the events and refer forwards, its names
use every encoding, and its clock ticks a thousand times a second.
"""

import struct
import sys

COMPRESSED = sys.argv[1] == "compressed"

# A star marks a field that refers to a pool, and brackets an array.
TYPES = {
    "int": "",
    "long": "",
    "double": "",
    "java.lang.String": "",
    "Class": "name:java.lang.String",
    "Method": "name:java.lang.String type:*Class",
    "Frame": "lineNumber:int method:*Method",
    "Trace": "frames:[Frame",
    "jdk.ExecutionSample": "stackTrace:*Trace extra:[double startTime:long",
    "jdk.FileRead": "duration:long startTime:long stackTrace:*Trace",
    "profiler.WallClockSample": "samples:int startTime:long stackTrace:*Trace",
    "jdk.ActiveSetting": "id:long name:java.lang.String value:java.lang.String",
}
IDS = {name: 10 + index for index, name in enumerate(TYPES)}
NAMES: list[str] = []


def integer(value: int, width: int = 8) -> bytes:
    if not COMPRESSED:
        return value.to_bytes(width, "big")
    groups = bytearray()
    while value > 127 and len(groups) < 8:
        groups.append(value & 127 | 128)
        value >>= 7
    return bytes([*groups, value])


def array(*items: bytes) -> bytes:
    return integer(len(items), 4) + b"".join(items)


def utf8(text: str) -> bytes:
    return b"\3" + integer(len(text.encode()), 4) + text.encode()


def name_index(text: str) -> bytes:
    NAMES.append(text)
    return integer(len(NAMES) - 1, 4)


def element(tag: str, attributes: dict[str, str], *children: bytes) -> bytes:
    pairs = [name_index(key) + name_index(value) for key, value in attributes.items()]
    return name_index(tag) + array(*pairs) + array(*children)


def field(text: str) -> bytes:
    name, kind = text.split(":")
    attributes = {"name": name, "class": str(IDS[kind.lstrip("*[")])}
    if kind[0] == "*":
        attributes["constantPool"] = "true"
    if kind[0] == "[":
        attributes["dimension"] = "1"
    return element("field", attributes)


def record(kind: int, *parts: bytes) -> bytes:
    body = integer(kind) + b"".join(parts)
    size = len(body) + 4
    if COMPRESSED:
        return bytes([size & 127 | 128, size >> 7 & 127 | 128, 128, 0]) + body
    return integer(size, 4) + body


def pool(kind: str, entries: dict[int, bytes]) -> bytes:
    values = [integer(key) + value for key, value in entries.items()]
    return record(1, integer(0) * 3, b"\0", array(integer(IDS[kind]) + array(*values)))


def events() -> bytes:
    trace = integer(8 if "dangling" in sys.argv else 7)
    found = record(IDS["jdk.FileRead"], integer(25), integer(100), trace)
    found += record(IDS["profiler.WallClockSample"], integer(5, 4), integer(100), trace)
    found += record(IDS["jdk.ActiveSetting"], integer(IDS["jdk.ExecutionSample"]), utf8("enabled"), utf8("true"))
    if "idle" not in sys.argv:
        for ticks in (3100, 1100, 2100):
            found += record(IDS["jdk.ExecutionSample"], trace, array(bytes(8)), integer(ticks))
    return found


def pools() -> bytes:
    large = 2**64 - 2
    utf16 = b"\4" + array(*(integer(unit, 2) for unit in (0x3B1, 0xD835, 0xDC9C)))
    latin1 = b"\5" + integer(2, 4) + b"\xe9t"
    frames = [integer(line, 4) + integer(method) for line, method in ((2**32 - 1, large), (5, 2), (9, 1))]
    methods = {1: utf16 + integer(1), 2: latin1 + integer(2), large: b"\2" + integer(4) + integer(3)}
    return (
        pool("Trace", {7: array(*frames)})
        + pool("Method", methods)
        + pool("Class", {1: utf8("a/B"), 2: b"\0", 3: b"\1"})
        + pool("java.lang.String", {4: utf8("pooled")})
    )


def main() -> None:
    classes = [element("class", {"name": name, "id": str(IDS[name])}, *map(field, TYPES[name].split())) for name in TYPES]
    tree = element("root", {}, element("metadata", {}, *classes))
    metadata = record(0, integer(0) * 3, array(*map(utf8, NAMES)), tree)
    body = events() + pools()
    start = 68 + len(body)
    header = struct.pack(">4sHH7QI", b"FLR", 2, 0, start + len(metadata), 0, start, 10**9, 0, 100, 1000, COMPRESSED)
    sys.stdout.buffer.write(header + body + metadata)


main()
