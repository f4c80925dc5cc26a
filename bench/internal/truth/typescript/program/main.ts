// Reads a Request on stdin and prints the truth as JSON, in the shape of ../../truth.go.
import * as fs from "node:fs";
import * as path from "node:path";
import ts from "typescript";
import { Resolver, calledExpression, finalName, firstDeclaration, isFunctionValue, isLocal } from "./callees";
import { assignProjects, createProgram } from "./projects";

interface Request {
  root: string;
  files: string[];
  json: string[];
}

interface Place {
  path: string;
  line: number;
}

interface Call extends Place {
  in: number;
  callee: Place;
  name: string;
  dispatch: string;
  or: Place[];
  optional: boolean;
}

const request: Request = JSON.parse(fs.readFileSync(0, "utf8"));
const inRepository = new Set(request.files);
const files: string[] = [];
const functions: (Place & { column: number; name: string })[] = [];
const calls: Call[] = [];

/** Only a line feed ends a line here, whereas the compiler also counts U+2028 and a lone return. */
const lineStarts = new WeakMap<ts.SourceFile, number[]>();

function placeOf(node: ts.Node): Place {
  const file = node.getSourceFile();
  const starts = lineStarts.get(file) ?? file.getLineStarts().filter((start) => start === 0 || file.text[start - 1] === "\n");
  lineStarts.set(file, starts);
  const offset = node.getStart();
  const next = starts.findIndex((start) => start > offset);
  return { path: path.relative(request.root, file.fileName), line: next < 0 ? starts.length : next };
}

function declaredAt(declaration: ts.Declaration): Place {
  return placeOf(ts.getNameOfDeclaration(declaration) ?? declaration);
}

/** Returns "" for what has no name of its own. */
function nameOf(declaration: ts.Declaration): string {
  const name = ts.getNameOfDeclaration(declaration);
  return name && "text" in name ? name.text : "";
}

function dispatchOf(declaration: ts.Declaration): string {
  if (ts.isTypeLiteralNode(declaration.parent)) return "";
  const abstract = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Abstract && !ts.isClassLike(declaration);
  return abstract || ts.isInterfaceDeclaration(declaration.parent) ? "interface" : "static";
}

/** Returns 0 where the owner is a matter of choice: in a test, a nested declaration or an overload set. */
function enclosingLine(call: ts.Node, checker: ts.TypeChecker): number {
  for (let node = call.parent; node; node = node.parent) {
    if (ts.isDecorator(call) || ts.isDecorator(node) || ts.isClassLike(node) || ts.isObjectLiteralElement(node)) return 0;
    if (ts.isCallExpression(node) && node.arguments.some(ts.isStringLiteralLike) && node.arguments.some(isFunctionValue)) return 0;
    if (ts.isFunctionExpression(node) && node.name) return 0;
    if (ts.isVariableDeclaration(node) && isLocal(node) && !isFunctionValue(node.initializer)) continue;
    if (ts.isVariableDeclaration(node) || ts.isFunctionDeclaration(node) || ts.isClassElement(node)) {
      const symbol = node.name && checker.getSymbolAtLocation(node.name);
      return symbol?.declarations?.length === 1 && !isLocal(node) ? declaredAt(node).line : 0;
    }
  }
  return 0;
}

function addCalls(node: ts.Node, checker: ts.TypeChecker): void {
  const called = calledExpression(node);
  const final = called && finalName(called);
  if (!final) return;
  for (const { declaration, or, optional } of new Resolver(checker).callees(final.name)) {
    const [callee, ...others] = [declaration, ...or].filter((each) => inRepository.has(declaredAt(each).path));
    if (!callee) continue;
    calls.push({
      ...placeOf(final.name),
      in: enclosingLine(node, checker),
      callee: declaredAt(callee),
      name: nameOf(callee),
      dispatch: dispatchOf(callee),
      or: others.map(declaredAt),
      optional: optional || final.hidden || callee !== declaration,
    });
  }
}

function addFunction(node: ts.Node, checker: ts.TypeChecker): void {
  const holds = (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)) && isFunctionValue(node.initializer);
  const signature = ts.isMethodSignature(node) && ts.isInterfaceDeclaration(node.parent);
  if (!(holds || signature || ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node)) || isLocal(node)) return;
  const name = ts.getNameOfDeclaration(node);
  const symbol = name && ts.isMemberName(name) && checker.getSymbolAtLocation(name);
  if (!symbol || firstDeclaration(symbol) !== node) return;
  const text = node.getSourceFile().text;
  const before = text.slice(text.lastIndexOf("\n", name.getStart()) + 1, name.getStart());
  functions.push({ ...placeOf(name), column: [...before].length + 1, name: name.text });
}

const absolute = (file: string): string => path.join(request.root, file);
for (const project of assignProjects(request.files.map(absolute), request.json.map(absolute))) {
  const program = createProgram(project);
  const checker = program.getTypeChecker();
  for (const file of project.owned.map((name) => program.getSourceFile(name))) {
    if (!file) continue;
    files.push(path.relative(request.root, file.fileName));
    const pending: ts.Node[] = [file];
    for (let node = pending.pop(); node; node = pending.pop()) {
      addCalls(node, checker);
      addFunction(node, checker);
      ts.forEachChild(node, (child) => void pending.push(child));
    }
  }
}
process.stdout.write(JSON.stringify({ files, functions, calls }));
