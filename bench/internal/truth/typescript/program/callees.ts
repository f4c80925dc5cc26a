// Says what a call names, by the rules of Sextant's interface.
import ts from "typescript";

export interface Callee {
  declaration: ts.Declaration;
  /** Declarations that are as right as this one. */
  or: ts.Declaration[];
  /** The declaration need not be a symbol. */
  optional: boolean;
}

/** Returns the expression that the node calls, if it is a call of any kind. */
export function calledExpression(node: ts.Node): ts.Node | undefined {
  if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isDecorator(node)) return node.expression;
  if (ts.isTaggedTemplateExpression(node)) return node.tag;
  if (!ts.isJsxOpeningLikeElement(node)) return undefined;
  return ts.isIdentifier(node.tagName) && /^[a-z]|-/.test(node.tagName.text) ? undefined : node.tagName;
}

/** Returns the name that an expression ends in, and whether a cast or comma hides it. */
export function finalName(node: ts.Node, hidden = false): { name: ts.Node; hidden: boolean } | undefined {
  if (ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node) || ts.isExpressionWithTypeArguments(node)) {
    return finalName(node.expression, hidden);
  }
  if (ts.isAssertionExpression(node) || ts.isSatisfiesExpression(node)) return finalName(node.expression, true);
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.CommaToken) return finalName(node.right, true);
  if (ts.isPropertyAccessExpression(node)) return { name: node.name, hidden };
  if (ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression)) {
    return { name: node.argumentExpression, hidden };
  }
  if (node.kind === ts.SyntaxKind.ThisKeyword) return { name: node, hidden: true };
  return ts.isIdentifier(node) || node.kind === ts.SyntaxKind.SuperKeyword ? { name: node, hidden } : undefined;
}

/** Reports whether the expression is a function or class, written in place. */
export function isFunctionValue(node: ts.Node | undefined): boolean {
  if (!node) return false;
  if (ts.isParenthesizedExpression(node) || ts.isAssertionExpression(node) || ts.isSatisfiesExpression(node)) {
    return isFunctionValue(node.expression);
  }
  return ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node);
}

/** Reports whether the declaration is inside a function or a block. */
export function isLocal(node: ts.Node): boolean {
  return ts.findAncestor(node.parent, (around) => ts.isFunctionLike(around) || ts.isBlock(around)) !== undefined;
}

/** Returns the declaration that stands for a symbol: of an overload set, the first. */
export function firstDeclaration(symbol: ts.Symbol): ts.Declaration | undefined {
  const kind = symbol.valueDeclaration?.kind;
  return symbol.declarations?.find((declaration) => declaration.kind === kind) ?? symbol.declarations?.[0];
}

export class Resolver {
  constructor(private readonly checker: ts.TypeChecker) {}

  /** Returns one callee for each member of a union, and none for a local variable. */
  callees(name: ts.Node, depth = 0): Callee[] {
    return this.ofSymbol(this.checker.getSymbolAtLocation(name), depth);
  }

  private ofSymbol(symbol: ts.Symbol | undefined, depth: number): Callee[] {
    if (!symbol || depth > 8) return [];
    const target = symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
    const callees = this.checker.getRootSymbols(target).flatMap((root) => {
      if (root !== target && root.flags & ts.SymbolFlags.Alias) return this.ofSymbol(root, depth + 1);
      const declaration = firstDeclaration(root);
      return declaration ? this.ofDeclaration(declaration, depth + 1) : [];
    });
    return callees.filter((callee, i) => callees.findIndex((other) => other.declaration === callee.declaration) === i);
  }

  private ofDeclaration(declaration: ts.Declaration, depth: number): Callee[] {
    const callee = (optional: boolean, renamed: Callee[] = []): Callee[] => [
      { declaration, optional, or: renamed.flatMap((other) => [other.declaration, ...other.or]) },
    ];
    if (ts.isBindingElement(declaration)) return this.ofBinding(declaration, depth);
    if (ts.isParameter(declaration)) {
      return ts.isParameterPropertyDeclaration(declaration, declaration.parent) ? callee(false) : [];
    }
    if (ts.isVariableDeclaration(declaration)) {
      if (isLocal(declaration)) return isFunctionValue(declaration.initializer) ? callee(!isConstant(declaration)) : [];
      return callee(false, isConstant(declaration) ? this.renamedBy(declaration.initializer, depth) : []);
    }
    if (ts.isShorthandPropertyAssignment(declaration)) {
      const value = this.ofSymbol(this.checker.getShorthandAssignmentValueSymbol(declaration), depth);
      return callee(value.length === 0 || isLocal(declaration), value);
    }
    if (ts.isPropertyAssignment(declaration)) {
      return callee(isLocal(declaration) && !isFunctionValue(declaration.initializer), this.renamedBy(declaration.initializer, depth));
    }
    if (ts.isFunctionExpression(declaration) || ts.isClassExpression(declaration)) {
      const holder = declaration.parent;
      const held = ts.isVariableDeclaration(holder) || ts.isPropertyAssignment(holder) || ts.isPropertyDeclaration(holder);
      return [{ declaration, optional: !held && isLocal(declaration), or: held ? [holder] : [] }];
    }
    if (ts.isIndexSignatureDeclaration(declaration) || ts.isSourceFile(declaration) || ts.isMappedTypeNode(declaration)) return [];
    return callee(ts.isTypeLiteralNode(declaration.parent) && !hasAlias(declaration.parent));
  }

  private renamedBy(value: ts.Expression | undefined, depth: number): Callee[] {
    const final = value && finalName(value);
    return final ? this.callees(final.name, depth) : [];
  }

  /** A name bound by destructuring means the property that it was taken from. */
  private ofBinding(element: ts.BindingElement, depth: number): Callee[] {
    const self: Callee[] = isLocal(element) ? [] : [{ declaration: element, or: [], optional: false }];
    const key = element.propertyName ?? element.name;
    if (!ts.isObjectBindingPattern(element.parent) || element.dotDotDotToken || !("text" in key)) return self;
    const type = this.checker.getApparentType(this.checker.getTypeAtLocation(element.parent).getNonNullableType());
    const origins = this.ofSymbol(type.getProperty(key.text), depth);
    const optional = !isConstant(element);
    if (origins.length === 0) return self;
    return origins.map((origin) => ({
      declaration: origin.declaration,
      or: [...origin.or, ...self.map((own) => own.declaration)],
      optional: optional || origin.optional,
    }));
  }
}

function isConstant(declaration: ts.Node): boolean {
  return (ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const) !== 0;
}

/** Reports whether the type is, or is a union's or intersection's part of, a type alias. */
function hasAlias(type: ts.Node): boolean {
  const around = type.parent;
  if (ts.isUnionTypeNode(around) || ts.isIntersectionTypeNode(around) || ts.isParenthesizedTypeNode(around)) return hasAlias(around);
  return ts.isTypeAliasDeclaration(around);
}
