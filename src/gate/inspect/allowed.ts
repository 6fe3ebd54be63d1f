// All that a phone-only script may use, besides the helpers. Nothing here leads to a module, a frame or a file.

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/**
 * Classes are left out, because a name that is set in one can still find the builtin; and class patterns, because
 * `case object(x=y)` reads any attribute.
 */
export const SYNTAX = words(`
  Module Expr Assign AugAssign AnnAssign NamedExpr Delete Global Nonlocal Pass
  If IfExp For While Break Continue Try ExceptHandler Raise Assert
  FunctionDef Lambda arguments arg Return Yield YieldFrom Call keyword Starred
  BoolOp BinOp UnaryOp Compare Name Attribute Subscript Slice Constant JoinedStr FormattedValue
  List Tuple Set Dict ListComp SetComp DictComp GeneratorExp comprehension
  Match match_case MatchValue MatchSingleton MatchSequence MatchMapping MatchStar MatchAs MatchOr
  Import ImportFrom alias
`);

export const BUILTINS = words(`
  abs all any ascii bin bool bytes callable chr dict divmod enumerate filter float format frozenset hash hex int
  isinstance iter len list map max min next oct ord pow print range repr reversed round set slice sorted str sum tuple
  zip exit quit BaseException Exception StopIteration SystemExit KeyboardInterrupt
`);

export const isErrorClass = (builtin: string): boolean => builtin.endsWith("Error");

/** The methods of strings, numbers and collections, and an exception's `args`. */
export const ATTRIBUTES = words(`
  capitalize casefold center count decode encode endswith expandtabs find hex index isalnum isalpha isascii isdecimal
  isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip maketrans partition
  removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip
  swapcase title translate upper zfill is_integer bit_length
  append clear copy extend insert pop remove reverse sort fromkeys get items keys popitem setdefault update values
  add difference difference_update discard intersection intersection_update isdisjoint issubset issuperset
  symmetric_difference union args
`);
