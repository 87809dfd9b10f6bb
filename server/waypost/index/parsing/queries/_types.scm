; What TypeScript and TSX add to JavaScript.
;; rescue: interface (?:export |declare )*interface (\w+)
;; rescue: type (?:export |declare )*type (\w+)(?=[ ]*[<=])
;; blank: (?<=[<,])\s*(?:in\s+)?out(?=\s+[A-Z]\w*\s*(?:[,>=]|extends))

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
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @def.variable))

(extends_clause value: [(identifier) (member_expression)] @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)

(call_expression function: (non_null_expression (member_expression object: (_) @receiver property: (_) @call)) arguments: (_) @arguments)
; The grammar reads `await f<T>()` as a call of `await f`.
(call_expression function: (await_expression [(identifier) @call (member_expression object: (_) @receiver property: (_) @call)]) arguments: (_) @arguments)

(import_require_clause (identifier) @import.alias source: (_) @import.module)

(variable_declarator name: (identifier) @bind type: (_) @type)
(required_parameter pattern: (identifier) @bind type: (_) @type)
(optional_parameter pattern: (identifier) @bind type: (_) @type)
(public_field_definition name: (_) @bind type: (_) @type)
(public_field_definition name: (_) @bind value: (new_expression constructor: (_) @type))
