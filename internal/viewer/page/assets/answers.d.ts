// The JSON of the operations in internal/tool, as far as the page reads it.

export interface Answers {
  revision: { revision: string; name: string; pending: number; busy: boolean; as_of?: { commit: string; behind: number } };
  source: Source;
  search: Envelope & { results: Found[]; routes?: End[] };
  show: Envelope & { symbol?: CodeSymbol; path: string; line: number; end_line: number };
  callers: Sites;
  refs: Sites;
  callees: Sites;
  impls: Envelope & { symbols: (CodeSymbol & { relation: "implementation" | "implemented" })[] };
  map: FolderMap | FileMap;
  deps: Envelope & { modules: Module[]; cycles: Cycle[] };
  routes: Envelope & { routes: End[] };
  services: Services;
  flow: Envelope & { clients: End[]; steps: FlowStep[]; omitted: number; cut: boolean };
  impact: Impact;
}

export interface Envelope {
  total: number;
  complete: boolean;
  gaps: { path: string; reason: string }[];
}

/** A dependency's has an empty path. */
export interface CodeSymbol {
  id: string;
  name: string;
  kind: string;
  path: string;
  line: number;
  end_line?: number;
  signature?: string;
  test?: boolean;
  /** In an impact: only the spelling of a site leads here. */
  by_name?: boolean;
}

export interface Found extends CodeSymbol {
  summary?: string;
  model_summary?: { text: string; stale: boolean };
}

export interface Source {
  path: string;
  language: string;
  lines: Piece[][];
  symbols: CodeSymbol[];
}

export interface Piece {
  text: string;
  class?: "comment" | "string" | "declaration" | "use" | "undecided";
  symbol?: number;
  column?: number;
}

export interface Sites extends Envelope {
  sites: Site[];
  implicit?: string;
}

export interface Site {
  path: string;
  line: number;
  text: string;
  kind: string;
  in: CodeSymbol;
  via?: string;
  symbol?: CodeSymbol;
}

export interface FolderMap extends Envelope {
  path: string;
  languages: Record<string, number>;
  entry_points: string[];
  symbols: (CodeSymbol & { used_by: number })[];
  estimated: boolean;
  parts: { path: string; files: number; lines: number; tests: number; symbols: string[] | null }[];
}

export interface FileMap extends Envelope {
  path: string;
  symbols: CodeSymbol[];
}

export interface Module {
  path: string;
  imports: { name: string; origin: string; test?: boolean }[];
  imported_by: string[];
}

export interface Cycle {
  modules: string[];
  loops: { from: string; to: string; path: string; line: number; text: string }[][];
  weak: boolean;
}

export interface Code extends CodeSymbol {
  inline?: boolean;
}

export interface End {
  kind: string;
  protocol: string;
  method?: string;
  pattern: string;
  base?: string;
  exchange?: string;
  queue?: string;
  handler: Code;
  middleware: Code[] | null;
  repository?: string;
  service: string;
  path: string;
  line: number;
}

export interface Loose extends End {
  reason: string;
}

export interface ServiceLink {
  from: string;
  to: string;
  sender: End;
  receiver: End;
  evidence: string;
  ambiguous: boolean;
}

export interface Services extends Envelope {
  services: { name: string; routes: number }[];
  links: ServiceLink[];
  unmatched: Loose[];
}

export interface FlowStep {
  depth: number;
  edge: string;
  symbol: Code;
  from?: End;
  to?: End;
  evidence?: string;
  ambiguous?: boolean;
  dispatched?: boolean;
  again?: boolean;
  effects?: { kind: string; detail: string; line: number }[];
  unmatched?: Loose[];
}

export interface ChangedSymbol extends CodeSymbol {
  change?: string;
  was?: CodeSymbol;
  callers: number;
  untested: boolean;
}

export interface Impact extends Envelope {
  changed: ChangedSymbol[];
  affected: (CodeSymbol & { depth: number })[];
  tests: CodeSymbol[];
  commands: string[];
  widened: string[];
  mentions: { path: string; line: number; text: string }[];
  routes: End[];
  routes_in_doubt?: boolean;
  risk: { level: string; reasons: string[] | null };
  // For a symbol:
  sites?: Site[];
  related?: CodeSymbol[];
  // For a diff:
  files?: { path: string; change: string }[];
  leftovers?: Site[];
  unadapted?: Site[];
  withdrawn?: { path: string; name: string }[];
  dependencies?: { manifest: string; name: string; version: string; change: string }[];
}
