// Gives each file to one project, as an editor would.
import * as path from "node:path";
import ts from "typescript";

export interface Project {
  options: ts.CompilerOptions;
  /** The files that the program starts from. */
  roots: Set<string>;
  references: string[];
  /** The files whose calls are taken from this project. */
  owned: string[];
}

const looseOptions: ts.CompilerOptions = {
  allowJs: true,
  allowImportingTsExtensions: true,
  esModuleInterop: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  strictNullChecks: true,
  target: ts.ScriptTarget.ESNext,
};

/**
 * A file belongs to the nearest tsconfig.json that includes it, itself or by a
 * reference; else to any config that does; else to a project of the files left over.
 */
export function assignProjects(files: string[], jsonFiles: string[]): Project[] {
  const configs = new Set(jsonFiles.filter((file) => /^[tj]sconfig.*\.json$/.test(path.basename(file))));
  const projects = new Map<string, Project>();
  const including = (config: string, file: string, seen = new Set<string>()): Project | undefined => {
    if (seen.has(config)) return undefined;
    seen.add(config);
    const project = projects.get(config) ?? readProject(config);
    projects.set(config, project);
    if (project.roots.has(file)) return project;
    return first(project.references, (reference) => including(reference, file, seen));
  };
  const loose: Project = { options: looseOptions, roots: new Set(), references: [], owned: [] };
  for (const file of files) {
    const candidates = [...configsAbove(file).filter((config) => configs.has(config)), ...configs];
    (first(candidates, (config) => including(config, file)) ?? loose).owned.push(file);
  }
  loose.roots = new Set(loose.owned);
  return [...projects.values(), loose].filter((project) => project.owned.length > 0);
}

function readProject(config: string): Project {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: (): void => {} };
  const parsed = ts.getParsedCommandLineOfConfigFile(config, undefined, host);
  return {
    options: parsed?.options ?? {},
    roots: new Set(parsed?.fileNames),
    references: (parsed?.projectReferences ?? []).map((reference) => ts.resolveProjectReferencePath(reference)),
    owned: [],
  };
}

function configsAbove(file: string): string[] {
  const folder = path.dirname(file);
  if (folder === file) return [];
  return [path.join(folder, "tsconfig.json"), path.join(folder, "jsconfig.json"), ...configsAbove(folder)];
}

function first<T, U>(items: T[], find: (item: T) => U | undefined): U | undefined {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
  return undefined;
}

/** Referenced projects are read from their source, so nothing has to be built. */
export function createProgram(project: Project): ts.Program {
  const host = { ...ts.createCompilerHost(project.options), useSourceOfProjectReferenceRedirect: (): boolean => true };
  return ts.createProgram({
    rootNames: [...project.roots],
    options: project.options,
    projectReferences: project.references.map((reference) => ({ path: reference })),
    host,
  });
}
