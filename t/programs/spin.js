// spinA does three times the work of spinB. usage: node spin.js ROUNDS
"use strict";

function spinA(seed) {
    for (let i = 0; i < 3000000; i++) seed = (Math.imul(seed, 31) + i) ^ (seed >>> 3);
    return seed;
}

function spinB(seed) {
    for (let i = 0; i < 1000000; i++) seed = (Math.imul(seed, 31) + i) ^ (seed >>> 3);
    return seed;
}

let seed = 1;
for (let round = Number(process.argv[2]); round > 0; round--) seed = spinB(spinA(seed));
console.log(seed);
