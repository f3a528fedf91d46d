// What a click must not do besides its own work.

export class ClickGuard {
    /** @param {HTMLElement} element the whole page */
    constructor(element) {
        /** @type {Element | null} the button that the pointer pressed last */
        this.button = null;
        /** Whether the focus lies where a click left it, and not where the keyboard took it. */
        this.leftFocus = false;
        element.addEventListener("click", (event) => this.check(event), true);
        element.addEventListener("focusin", () => (this.leftFocus = false));
    }

    /**
     * The first half of a double click may bring something else under the pointer. So the second
     * half counts only on the very same button.
     * @param {MouseEvent} event
     */
    check(event) {
        const isFromKeyboard = event.detail === 0;
        if (isFromKeyboard) return;
        const button = /** @type {Element} */ (event.target).closest("button");
        const isRepeat = button !== null && button === this.button;
        this.leftFocus = true;
        if (event.detail > 1 && !isRepeat) event.stopPropagation();
        else this.button = button;
    }
}
