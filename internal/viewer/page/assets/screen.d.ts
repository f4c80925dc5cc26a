// What the views and the frame around them agree on.

/** Content for an element. A string is always text; false, null and undefined are nothing. */
export type Child = Node | string | false | null | undefined | Child[];

/** Lines of a file to show. */
export interface Place {
  path: string;
  /** The line to bring into view. */
  line?: number;
  /** The first and last line of the declaration that is meant. */
  range?: [number, number];
  marks?: number[];
}

/** What a view shows. */
export interface Screen {
  title: string;
  content: Child;
  /** What stands beside it, unless the address has an `at`. */
  place?: Place;
}

/** Makes the screen for an address. While it waits for an answer, it may sketch what it has. */
export type View = (params: URLSearchParams, sketch: (screen: Screen) => void) => Promise<Screen>;

/** How sure an edge is: the compiler's word, one of several by dispatch, a use that is no call, or a match by spelling. */
export type EdgeKind = "direct" | "interface" | "value" | "inferred";
