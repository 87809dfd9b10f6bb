; What JavaScript and TypeScript share.
;; family: javascript
;; wrappers: export_statement lexical_declaration variable_declaration expression_statement ambient_declaration
;; self: this
;; super: super
;; constructors: constructor
;; traits: file-modules counted-arguments block-scopes
;; rescue: class (?:export |default |abstract )*class (\w+)
;; rescue: function (?:export |default |async )*function[ *]+([\w$]+)

(comment) @doc
(decorator) @doc

(class_declaration name: (_) @name) @def.class
(function_declaration name: (_) @name) @def.function
(generator_function_declaration name: (_) @name) @def.function
; Bundlers name a method after each file that they take in.
((method_definition name: (_) @name) @def.method (#not-match? @name "/"))
(export_statement "default" @name value: [(function_expression !name body: (_) @body) (arrow_function body: (_) @body)]) @def.function
(export_statement "default" @name value: (class !name body: (_) @body)) @def.class
(export_statement "default" @name value: (object) @body) @def.variable

(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @def.class
(variable_declarator name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @def.function
; A function inside a wrapper, as in `const Row = memo(() => {})`.
(program
  [(lexical_declaration (variable_declarator name: (identifier) @name
     value: (call_expression arguments: (arguments . [(arrow_function body: (statement_block) @body) (function_expression body: (_) @body)])) @wrapped) @def.function)
   (export_statement (lexical_declaration (variable_declarator name: (identifier) @name
     value: (call_expression arguments: (arguments . [(arrow_function body: (statement_block) @body) (function_expression body: (_) @body)])) @wrapped) @def.function))])
(pair key: [(property_identifier) (string)] @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method

((assignment_expression
   left: (member_expression object: (member_expression object: (_) @owner property: (_) @_prototype) property: (_) @name)
   right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method
 (#eq? @_prototype "prototype"))
((assignment_expression left: (member_expression) @_target right: [(function_expression name: (_) @name body: (_) @body) (class name: (_) @name body: (_) @body)]) @def.function
 (#eq? @_target "module.exports"))
((assignment_expression
   left: (member_expression object: (_) @_object property: (_) @name)
   right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.function
 (#any-of? @_object "exports" "module.exports" "module" "this" "window" "globalThis"))
(assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @owner property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method
((assignment_expression left: (member_expression object: (identifier) @owner property: (_) @name) right: (object) @body) @def.variable
 (#eq? @name "prototype"))
((program (expression_statement (assignment_expression left: (member_expression object: (_) @_object property: (_) @name) right: (_) @_value) @def.variable))
 (#any-of? @_object "exports" "module.exports") (#not-match? @_value "^(exports\\.|void 0|[\\w$.]+$)"))
(arguments (function_expression name: (_) @name) @def.function)
(return_statement (function_expression name: (_) @name) @def.function)

((program (lexical_declaration "const" (variable_declarator name: (identifier) @name value: (_) @_value) @def.constant))
 (#not-match? @_value "^require\\("))
(export_statement (lexical_declaration "const" (variable_declarator name: (identifier) @name) @def.constant))
((program [(lexical_declaration "let" (variable_declarator name: (identifier) @name value: (_) @_value) @def.variable)
           (variable_declaration (variable_declarator name: (identifier) @name value: (_) @_value) @def.variable)])
 (#not-match? @_value "^require\\("))
(export_statement (_ (variable_declarator name: (identifier) @name) @def.variable))

((call_expression function: (_) @_runner
   arguments: (arguments . [(string) (template_string)] @title [(arrow_function) (function_expression)])) @def.test
 (#match? @_runner "^(describe|it|test|suite|context|bench|QUnit\\.test|Deno\\.test)($|\\.)"))

(call_expression function: [(identifier) (super)] @call arguments: (_) @arguments)
(call_expression function: (member_expression object: (_) @receiver property: (_) @call) arguments: (_) @arguments)
((call_expression function: (member_expression
   object: [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)] property: (_) @_indirect))
 (#any-of? @_indirect "call" "apply"))
(new_expression constructor: (identifier) @call arguments: (_)? @arguments)
(new_expression constructor: (member_expression object: (_) @receiver property: (_) @call) arguments: (_)? @arguments)
(call_expression function: (subscript_expression) @computed)
(decorator (identifier) @call)

(import_statement . source: (_) @import.module)
(import_statement (import_clause (identifier) @import.default) source: (_) @import.module)
(import_statement (import_clause (namespace_import (identifier) @import.alias)) source: (_) @import.module)
(import_statement (import_clause (named_imports (import_specifier name: (_) @import.name alias: (_)? @import.alias))) source: (_) @import.module)
(export_statement (export_clause (export_specifier name: (_) @import.name alias: (_)? @import.alias)) source: (_) @import.module)
(export_statement (export_clause (export_specifier name: (_) @import.name alias: (_) @import.alias)) !source)
(export_statement "default" @import.alias value: (identifier) @import.name)
((assignment_expression left: (member_expression) @_target right: (identifier) @import.name) @import.as-default
 (#eq? @_target "module.exports"))
((assignment_expression left: (member_expression) @_target right: (object (pair key: (property_identifier) @import.alias value: (identifier) @import.name)))
 (#eq? @_target "module.exports"))
((assignment_expression left: (member_expression object: (_) @_object property: (_) @import.alias) right: (identifier) @import.name)
 (#any-of? @_object "exports" "module.exports"))
(export_statement "*" @import.all source: (_) @import.module)
(export_statement (namespace_export (identifier) @import.alias) source: (_) @import.module)
((variable_declarator name: (identifier) @import.alias
   value: (call_expression function: (identifier) @_require arguments: (arguments (string) @import.module)))
 (#eq? @_require "require"))
((variable_declarator
   name: (object_pattern [(shorthand_property_identifier_pattern) @import.name (pair_pattern key: (_) @import.name value: (identifier) @import.alias)])
   value: (call_expression function: (identifier) @_require arguments: (arguments (string) @import.module)))
 (#eq? @_require "require"))
(variable_declarator name: (identifier) @import.alias
  value: (await_expression (call_expression function: (import) arguments: (arguments . (string) @import.module))))
(variable_declarator
  name: (object_pattern [(shorthand_property_identifier_pattern) @import.name (pair_pattern key: (_) @import.name value: (identifier) @import.alias)])
  value: (await_expression (call_expression function: (import) arguments: (arguments . (string) @import.module))))

(variable_declarator name: (identifier) @bind value: (_) @value)
(for_in_statement left: (identifier) @bind "of" right: (_) @each)
[(for_in_statement left: (identifier) @local) (arrow_function parameter: (identifier) @local) (array_pattern (identifier) @local)
 (pair_pattern value: (identifier) @local) (shorthand_property_identifier_pattern) @local (catch_clause parameter: (identifier) @local)]
(assignment_expression left: [(identifier) (member_expression object: (this))] @bind right: (_) @value)
