// A plugin for tsserver that says where the symbols at some positions are
// declared. native.go asks TypeScript 7 the same; keep the two alike.

/** @typedef {typeof import("typescript")} Compiler */
/** @typedef {import("typescript").Node} Node */
/** @typedef {import("typescript").Symbol} Sym */
/** @typedef {import("typescript").TypeChecker} Checker */
/** @typedef {{ offset: number, mode: string, name: string }} Question */
/** @typedef {{ path: string, end: number, size: number }} Place */
/** @typedef {import("typescript").server.PluginCreateInfo} Info */

let installed = false;

/** @param {{ typescript: Compiler }} modules */
module.exports = ({ typescript: ts }) => ({
  /** @param {Info} info */
  create(info) {
    if (!installed) install(ts, info);
    installed = true;
    return info.languageService;
  },
});

/**
 * @param {Compiler} ts
 * @param {Info} info
 */
function install(ts, info) {
  const service = info.project.projectService;
  /** @type {(command: string, run: (args: any) => unknown) => void} */
  const handle = (command, run) =>
    info.session?.addProtocolHandler(command, (request) => ({ response: run(request.arguments) ?? [], responseRequired: true }));

  // tsserver's own watchers would notice too, but some time later.
  handle("sextant/changed", ({ paths }) => {
    for (const path of paths) service.getScriptInfo(path)?.reloadFromFile();
  });
  handle("sextant/unload", ({ config }) => service.closeExternalProject(config));
  handle("sextant/ask", ({ config, path, questions }) => {
    if (!service.findProject(config)) {
      service.openExternalProject({ projectFileName: config, rootFiles: [{ fileName: config }], options: {} });
    }
    const program = service.findProject(config)?.getLanguageService().getProgram();
    const file = program?.getSourceFile(path);
    if (!program || !file) return questions.map(() => []);
    const checker = program.getTypeChecker();
    return questions.map((/** @type {Question} */ question) => {
      const symbols = symbolsAt(ts, checker, tokenAt(ts, file, question.offset), question);
      return symbols.flatMap((symbol) => (symbol ? placesOf(ts, checker, symbol) : []));
    });
  });
}

/**
 * @param {Compiler} ts
 * @param {import("typescript").SourceFile} file
 * @param {number} offset
 * @returns {Node}
 */
function tokenAt(ts, file, offset) {
  return /** @type {any} */ (ts).getTokenAtPosition(file, offset);
}

/**
 * @param {Compiler} ts
 * @param {Checker} checker
 * @param {Node} token
 * @param {Question} question
 * @returns {(Sym | undefined)[]}
 */
function symbolsAt(ts, checker, token, { mode, name }) {
  const { parent } = token;
  if (mode === "shorthand") return [checker.getShorthandAssignmentValueSymbol(parent)];
  if (mode === "contextual") {
    const expected = ts.isObjectLiteralExpression(parent.parent) && checker.getContextualType(parent.parent);
    if (!expected) return [];
    return (expected.isUnion() ? expected.types : [expected]).map((type) => checker.getPropertyOfType(type, name));
  }
  const symbol = checker.getSymbolAtLocation(token);
  const declaresItself = symbol?.declarations?.includes(/** @type {any} */ (parent));
  if (mode === "pattern" && symbol && declaresItself && !(symbol.flags & ts.SymbolFlags.Alias)) {
    return [checker.getPropertyOfType(checker.getNonNullableType(checker.getTypeAtLocation(parent.parent)), name)];
  }
  return [(ts.isStringLiteralLike(token) && requiredBy(ts, checker, parent)) || symbol];
}

/**
 * @param {Compiler} ts
 * @param {Checker} checker
 * @param {Sym} symbol
 * @param {Sym[]} passed the exports that led here
 * @returns {Place[]}
 */
function placesOf(ts, checker, symbol, passed = []) {
  const meant = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return (meant.declarations ?? [])
    .filter((declaration) => !ts.isIndexSignatureDeclaration(declaration))
    .flatMap((declaration) => {
      const required = requiredBy(ts, checker, declaration);
      if (required && !passed.includes(required)) return placesOf(ts, checker, required, [...passed, required]);
      const file = declaration.getSourceFile();
      return { path: file.fileName, end: ts.isSourceFile(declaration) ? 0 : nameOf(ts, declaration).end, size: file.end };
    });
}

/**
 * The compiler does not take `exports.name = require("module")` for a re-export.
 * @param {Compiler} ts
 * @param {Checker} checker
 * @param {Node} declaration
 * @returns {Sym | undefined} what such an assignment passes on
 */
function requiredBy(ts, checker, declaration) {
  /** @type {Node | undefined} */
  let value = ts.isPropertyAccessExpression(declaration) ? declaration.parent : declaration;
  if (ts.isPropertyAssignment(value)) value = value.initializer;
  while (ts.isBinaryExpression(value) && value.operatorToken.kind === ts.SyntaxKind.EqualsToken) value = value.right;
  if (!ts.isCallExpression(value) || value.expression.getText() !== "require" || value.arguments.length !== 1) return undefined;
  const module = checker.getSymbolAtLocation(value.arguments[0]);
  return module && (module.exports?.get(ts.InternalSymbolName.ExportEquals) ?? module);
}

/**
 * @param {Compiler} ts
 * @param {Node} declaration
 * @returns {Node} a node that ends where the name does, or else the declaration
 */
function nameOf(ts, declaration) {
  if (ts.isBinaryExpression(declaration)) return declaration.left;
  if (ts.isPropertyAccessExpression(declaration) || ts.isExportAssignment(declaration)) return declaration;
  const { name, propertyName } = /** @type {{ name?: Node, propertyName?: Node }} */ (declaration);
  return propertyName ?? name ?? declaration;
}
