// The words that are coloured in source. Comments, strings and names come from the index.

const C = `auto break case char const continue default do double else enum extern float for goto if inline int long register
  restrict return short signed sizeof static struct switch typedef union unsigned void volatile while bool true false NULL`;

/** Those that many languages share, for a language with no list of its own. */
const COMMON = `abstract break case catch class const continue def do else end enum extends false for fun func function if import interface
  let match module namespace new nil null override package private protected public return static struct switch throw true try val var while`;

/** @type {Record<string, string>} */
const KEYWORDS = {
  go: `break case chan const continue default defer else fallthrough for func go goto if import interface map package range return
    select struct switch type var nil true false iota`,
  rust: `as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref
    return self Self static struct super trait true type unsafe use where while`,
  typescript: `abstract as async await break case catch class const continue declare default delete do else enum export extends false
    finally for from function if implements import in instanceof interface keyof let namespace new null of private protected public
    readonly return satisfies static super switch this throw true try type typeof undefined var void while yield`,
  python: `and as assert async await break class continue def del elif else except False finally for from global if import in is
    lambda None nonlocal not or pass raise return True try while with yield`,
  java: `abstract assert boolean break byte case catch char class continue default do double else enum extends false final finally
    float for if implements import instanceof int interface long new null package private protected public record return short static
    super switch synchronized this throw throws true try var void volatile while`,
  c: C,
  cpp: `${C} catch class concept constexpr decltype delete explicit final friend mutable namespace new noexcept nullptr operator
    override private protected public requires template this throw try typename using virtual`,
};

/**
 * Returns a pattern that splits text into plain stretches and, between them, keywords and numbers.
 * @param {string} language
 */
export function splitterFor(language) {
  if (!language) return undefined;
  const words = (KEYWORDS[language] ?? COMMON).split(/\s+/);
  return new RegExp(`(?<![\\p{L}\\p{N}_$.])(${words.join("|")}|\\d[\\w.]*)(?![\\p{L}\\p{N}_$])`, "u");
}
