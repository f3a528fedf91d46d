// Unpacks the parts of the embedded profile. It waits only for the decompressor, never for a
// Response or a Blob: those wait for the event loop, where the parser of the static frames cuts in.

/**
 * @param {string} text
 * @returns {Uint8Array<ArrayBuffer>}
 */
function decodeBase64(text) {
    // Older browsers lack this, and it is many times faster.
    const { fromBase64 } = /** @type {{fromBase64?: typeof decodeBase64}} */ (Uint8Array);
    if (fromBase64) return fromBase64(text);
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
}

/**
 * Returns a part's bytes, in the chunks that the decompressor makes.
 * @param {Element} part
 */
async function inflatePart(part) {
    const source = new ReadableStream({
        start(controller) {
            controller.enqueue(decodeBase64(part.textContent ?? ""));
            controller.close();
        },
    });
    const reader = source.pipeThrough(new DecompressionStream("deflate")).getReader();
    /** @type {Uint8Array[]} */
    const chunks = [];
    for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
    return chunks;
}

/**
 * Returns the bytes of all parts, joined.
 * @param {Element} element their parent
 */
export async function inflateParts(element) {
    const chunks = (await Promise.all([...element.children].map(inflatePart))).flat();
    const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
    let at = 0;
    for (const chunk of chunks) {
        bytes.set(chunk, at);
        at += chunk.length;
    }
    return bytes;
}
