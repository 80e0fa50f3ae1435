/** What bytes 0x80 to 0x9f stand for. Everywhere else the code page is Latin-1. */
const UPPER_ROW = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

export function fromLatin1(text: string): string {
  return text.replace(/[\x80-\x9f]/g, (character) => UPPER_ROW.charAt(character.charCodeAt(0) - 0x80));
}

export function toLatin1(text: string): string {
  return text.replace(/[\u0100-\u2122]/g, (character) => {
    const index = UPPER_ROW.indexOf(character);
    return index < 0 ? character : String.fromCharCode(0x80 + index);
  });
}
