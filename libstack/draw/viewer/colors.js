// The colours of frames. Those of names come with the profile; draw/change.c has the same scale
// for changes.

const GREW = 0xf0643c;
const SHRANK = 0x4c9be0;
const FAINTEST = 0.15;
const OWN_NOISE_FACTOR = 5;
/** A smaller change comes from the rounding of scaled weights. */
const ROUNDING_SHARE = 1e-9;

// Labels are dark in both themes, so frames stay light enough for them.
const LIGHT = { tint: 0xffffff, tintShare: 0.24, neutral: 0xdddddd, faded: 0xe6e6e4, match: 0xc98bf5, crowd: 0xe2e0dc };
const DARK = { tint: 0x8c8578, tintShare: 0.2, neutral: 0x9a9ea6, faded: 0x83878f, match: 0xd49cff, crowd: 0x3a3d44 };

/**
 * @param {number} from
 * @param {number} to
 * @param {number} share
 */
function mix(from, to, share) {
    let mixed = 0;
    for (let shift = 0; shift < 24; shift += 8) {
        const [a, b] = [(from >> shift) & 0xff, (to >> shift) & 0xff];
        mixed |= Math.round(a + (b - a) * share) << shift;
    }
    return mixed;
}

/** @param {number} color */
export function cssColor(color) {
    return `#${color.toString(16).padStart(6, "0")}`;
}

export class Palette {
    /**
     * @param {import("./decode.js").Profile} profile
     * @param {import("./decode.js").Settings} settings
     */
    constructor(profile, settings) {
        this.profile = profile;
        this.settings = settings;
        this.darkMode = matchMedia("(prefers-color-scheme: dark)");
    }

    get theme() {
        return this.darkMode.matches ? DARK : LIGHT;
    }

    /** @param {number} name */
    ofName(name) {
        const { tint, tintShare } = this.theme;
        return mix(this.profile.colors[name] ?? this.settings.rootColor, tint, tintShare);
    }

    /** @param {number} share from -1 for gone to 1 for new */
    ofShare(share) {
        const hue = share > 0 !== this.settings.negate ? GREW : SHRANK;
        return mix(this.theme.neutral, hue, share ? FAINTEST + (1 - FAINTEST) * Math.abs(share) : 0);
    }

    /**
     * @param {number} before
     * @param {number} after
     * @param {number} total the larger of the two weights of all that is in view
     * @param {import("./verdicts.js").Verdict | null} verdict null unless noise is known
     */
    ofChange(before, after, total, verdict) {
        const share = (after - before) / Math.max(before, after) || 0;
        if (verdict && !this.settings.hasNoise)
            return this.ofShare(verdict.isSignificant && Math.abs(share) >= ROUNDING_SHARE ? share : 0);
        const noise = this.settings.noise / 100;
        const isNoise =
            Math.abs(after - before) < noise * total || Math.abs(share) < Math.min(OWN_NOISE_FACTOR * noise, 1);
        return this.ofShare(isNoise ? 0 : share);
    }
}
