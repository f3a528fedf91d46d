// Shortens names. What neighbours tend to share goes first, and the method's own name last.

const OMITTED = "\u2026";
/** An operator's name, whose signs are no brackets; or an arrow; or a bracket. */
const BRACKET_TOKEN = /\boperator ?(?:<=>|<<=?|>>=?|[<>]=?|\(\)|\[\])|->|=>|[<>()[\]]/g;
/** The end of a name that arguments can follow. Java's ".<init>" and Go's ".(*T)" have none before them. */
const TAKES_ARGUMENTS = /(?:[\w>)\]=]|::|operator\W{1,3} ?)$/;
const LONGEST_OPERATOR = 12;
/** Rust's "<Type as Trait>::method". */
const TRAIT_METHOD = /^<(.+?)(?: as .+)?>(?=::)/;
const DIRECTORIES = /(?<![^\s([])(?:[^\s/()[\]]*\/)+(?=[A-Za-z_])/g;
/** Where a file or a note starts, after the function. */
const TRAILER = /^\[| (?!\(anonymous )[([\u2026]| \S+:\d/;
/** What ends a qualifier, unless only a closure's number, a hash, a compiler's suffix or a file type follows. */
const QUALIFIER_END =
    /::(?!\{|\$_|h[\da-f]{16}$)|\.(?!(?:func|gowrap|deferwrap|abi)\d|(?:isra|part|cold|constprop|llvm|lto_priv|cpp|java|php|dll|exe)\b)(?=[A-Za-z_]\w\w|\(\*)/g;

/** @type {Map<string, string[]>} */
const formsByName = new Map();

/**
 * Empties the outermost brackets of one kind that hold arguments. One that is never closed reaches to the end.
 * @param {string} name
 * @param {string} brackets the opening one and the closing one
 */
function omitArguments(name, [opening, closing]) {
    let result = "";
    let copied = 0;
    let depth = 0;
    let inside = 0;
    for (const { 0: token, index = 0 } of name.matchAll(BRACKET_TOKEN)) {
        if (token === opening && depth > 0) {
            depth++;
        } else if (token === opening) {
            if (TAKES_ARGUMENTS.test(name.slice(Math.max(index - LONGEST_OPERATOR, 0), index))) depth = 1;
            inside = index + 1;
        } else if (token === closing && depth > 0) {
            depth--;
            if (depth > 0 || index - inside <= OMITTED.length) continue;
            result += name.slice(copied, inside) + OMITTED;
            copied = index;
        }
    }
    return result + (depth > 0 ? name.slice(copied, inside) + OMITTED : name.slice(copied));
}

/**
 * The name less its first qualifier, less its first two, and so on.
 * @param {string} name
 */
function omitQualifiers(name) {
    const [qualified] = name.split(TRAILER, 1);
    const ends = [...qualified.matchAll(QUALIFIER_END)];
    return ends.map(({ 0: separator, index = 0 }) => OMITTED + name.slice(index + separator.length));
}

/**
 * Ever shorter ways to write a name, from the name itself to the bare method.
 * @param {string} name
 */
export function shortForms(name) {
    const known = formsByName.get(name);
    if (known) return known;
    const plain = omitArguments(omitArguments(name, "<>"), "[]");
    const uncalled = omitArguments(plain, "()");
    const local = uncalled.replace(TRAIT_METHOD, "$1").replace(DIRECTORIES, OMITTED);
    const forms = [name, plain, uncalled, local, ...omitQualifiers(local)];
    const bare = forms[forms.length - 1].replace(/^\u2026|(?:::)?<\u2026>|\[\u2026\]|\(\u2026\)/g, "");
    const distinct = [...new Set([...forms, bare || name])];
    formsByName.set(name, distinct);
    return distinct;
}

/**
 * The fullest form of a name that fits; failing that, the start of the shortest.
 * @param {string} name
 * @param {number} room in characters, or in the unit of `measure`
 * @param {(text: string) => number} measure gives no less than 1 for each character
 */
export function fitName(name, room, measure = (text) => text.length) {
    const fits = (/** @type {string} */ text) => text.length <= room && measure(text) <= room;
    if (fits(name)) return name;
    const forms = shortForms(name);
    const fitting = forms.find(fits);
    if (fitting) return fitting;
    const shortest = forms[forms.length - 1];
    let length = Math.min(shortest.length, Math.floor(room));
    let shown = shortest.slice(0, length) + OMITTED;
    for (let needed = measure(shown); needed > room && length > 0; needed = measure(shown)) {
        length = Math.min(Math.floor((length * room) / needed), length - 1);
        shown = shortest.slice(0, length).replace(/[\ud800-\udbff]$/, "") + OMITTED;
    }
    return shown;
}
