// Fails if a GDScript file named on the command line has a syntax error.
import { readFileSync } from "node:fs";
import Parser from "tree-sitter";
import gdscript from "tree-sitter-gdscript";

function firstError(node: Parser.SyntaxNode): Parser.SyntaxNode {
  const child = node.children.find((candidate) => candidate.hasError);
  return child ? firstError(child) : node;
}

const parser = new Parser();
parser.setLanguage(gdscript);
for (const file of process.argv.slice(2)) {
  const root = parser.parse(readFileSync(file, "utf8")).rootNode;
  if (root.hasError) {
    console.error(`${file}:${firstError(root).startPosition.row + 1}: syntax error`);
    process.exitCode = 1;
  }
}
