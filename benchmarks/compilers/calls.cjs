// Prints what TypeScript's checker takes each call to mean, for benchmarks/calls.py --truth.
//
//   cd ROOT; NODE_PATH=FOLDER/node_modules node calls.cjs path/to/tsconfig.json > truth.jsonl
const path = require('node:path')
const ts = require('typescript')

const config = ts.getParsedCommandLineOfConfigFile(path.resolve(process.argv[2]), {}, ts.sys)
const program = ts.createProgram(config.fileNames, config.options)
const checker = program.getTypeChecker()

function place(node) {
  const file = node.getSourceFile()
  return [path.relative('.', file.fileName), file.getLineAndCharacterOfPosition(node.getStart()).line + 1]
}

const isOwn = (node) => !/^\.\.|node_modules/.test(path.relative('.', node.getSourceFile().fileName))
const isFunction = (node) => node && (ts.isFunctionLike(node) || ts.isClassLike(node))

function report(name) {
  let symbol = checker.getSymbolAtLocation(name)
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol)
  const declarations = symbol?.declarations ?? []
  const own = declarations.filter(isOwn)
  // A variable or a property may hold any function, so only those that are written as one are decided.
  const decided = own.every((each) => isFunction(each) || isFunction(each.initializer) || ts.isParameter(each))
  if (declarations.length && decided) {
    const targets = own.filter((each) => !ts.isParameter(each)).map((each) => place(each.name ?? each))
    console.log(JSON.stringify([...place(name), name.text, targets]))
  }
}

function visit(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    const name = ts.isPropertyAccessExpression(node.expression) ? node.expression.name : node.expression
    if (ts.isIdentifier(name)) report(name)
  }
  ts.forEachChild(node, visit)
}

program.getSourceFiles().filter(isOwn).forEach(visit)
