; What TypeScript and TSX add to JavaScript.
;; rescue: interface (?:export |declare )*interface (\w+)
;; rescue: type (?:export |declare )*type (\w+)(?=[ ]*[<=])
;; blank: (?:in\s+)?out(?=\s+[A-Z]\w*\s*(?:[,>=]|extends))(?<=[<,]\s*(?:in\s+)?out)
; The grammar takes `f<typeof import('a')>()` for comparisons. What is left of it here is a plain type.
;; blank: typeof import\((?=['"][^'"\n]*['"]\))|\)(?<=typeof import\(['"][^'"\n]{0,200}['"]\))(?:\.[\w$]+)*|import\(['"][^'"\n]*['"]\)\.(?=[A-Z])

(abstract_class_declaration name: (_) @name) @def.class
(interface_declaration name: (_) @name) @def.interface
(enum_declaration name: (_) @name) @def.enum
(type_alias_declaration name: (_) @name) @def.type
(internal_module name: (_) @name) @def.module
(module name: (_) @name) @def.module
(function_signature name: (_) @name) @def.declaration
(abstract_method_signature name: (_) @name) @def.method
(interface_body (method_signature name: (_) @name) @def.method)
(interface_body (property_signature name: (_) @name type: (type_annotation (function_type))) @def.method)
(class_body (method_signature name: (_) @name) @def.declaration)
(public_field_definition name: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method
(public_field_definition "static" name: (_) @name) @def.variable
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @def.variable))

(extends_clause value: [(identifier) (member_expression)] @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

(call_expression function: (non_null_expression [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)]) arguments: (_) @arguments)
(call_expression function: (parenthesized_expression (as_expression . [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)])))
; The grammar reads `await f<T>()` as a call of `await f`, and so with other operators.
(call_expression function: (unary_expression argument: [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)]) arguments: (_) @arguments)
(call_expression function: (binary_expression right: [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)]) arguments: (_) @arguments)
(binary_expression left: (binary_expression left: (identifier) @call "<") ">" right: (template_string))
(call_expression function: (await_expression [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)]) arguments: (_) @arguments)

(import_require_clause (identifier) @import.alias source: (_) @import.module)

(variable_declarator name: (identifier) @bind type: (_) @type)
(required_parameter pattern: (identifier) @bind type: (_) @type)
(optional_parameter pattern: (identifier) @bind type: (_) @type)
(required_parameter pattern: (identifier) @local !type)
; A constructor's parameter with a modifier is a field.
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @bind type: (_) @type) @field
(public_field_definition name: (_) @bind type: (_) @type) @field
(public_field_definition name: (_) @bind value: (_) @value) @field
(interface_body (property_signature name: (_) @bind type: (_) @type) @field)
(intersection_type (object_type (property_signature name: (_) @bind type: (_) @type) @field))
(type_alias_declaration value: (object_type (property_signature name: (_) @bind type: (_) @type) @field))
