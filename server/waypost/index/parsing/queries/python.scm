;; grammar: tree_sitter_python.language
;; files: .py .pyi .pyw .bzl .star .wsgi SConstruct SConscript wscript
;; shebangs: python pypy uv
;; wrappers: decorated_definition
;; self: self cls
;; super: super()
;; constructors: __init__ __new__
;; traits: file-modules counted-arguments
;; rescue: class class (\w+)
;; rescue: function (?:async )?def (\w+)

(class_definition name: (identifier) @name ":" @body) @def.class
(function_definition name: (identifier) @name ":" @body) @def.function
(type_alias_statement left: (type) @name) @def.type
(module (expression_statement (assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @def.variable))
(class_definition body: (block (expression_statement (assignment left: (identifier) @name) @def.variable)))

(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))

(decorator) @doc
(parameters (comment) @doc)
(decorated_definition (comment) @doc)

(call function: (identifier) @call arguments: (_) @arguments)
(call function: (attribute object: (_) @receiver attribute: (identifier) @call) arguments: (_) @arguments)
(call function: [(subscript) (call)] @computed)
(decorator (identifier) @call)
(decorator (attribute object: (_) @receiver attribute: (identifier) @call))

(import_statement name: (dotted_name) @import.module)
(import_statement name: (aliased_import name: (_) @import.module alias: (_) @import.alias))
(import_from_statement module_name: (_) @import.module name: (dotted_name) @import.name)
(import_from_statement module_name: (_) @import.module name: (aliased_import name: (_) @import.name alias: (_) @import.alias))
(import_from_statement module_name: (_) @import.module (wildcard_import) @import.all)

(assignment left: [(identifier) (attribute)] @bind type: (type) @type)
(assignment left: [(identifier) (attribute)] @bind right: (_) @value)
(for_statement left: (identifier) @bind right: (_) @each)
(for_in_clause left: (identifier) @bind right: (_) @each)
(pattern_list (identifier) @local)
(tuple_pattern (identifier) @local)
(lambda_parameters (identifier) @local)
(named_expression name: (identifier) @bind value: (_) @value)
(as_pattern_target (identifier) @local)
(typed_parameter . (identifier) @bind type: (type) @type)
(typed_default_parameter name: (identifier) @bind type: (type) @type)
