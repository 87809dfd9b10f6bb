;; grammar: tree_sitter_javascript.language
;; files: .js .jsx .mjs .cjs Jakefile
;; shebangs: node nodejs bun zx
;; include: _ecmascript _jsx

(field_definition property: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @def.method
(field_definition "static" property: (_) @name) @def.variable
(class_heritage [(identifier) (member_expression)] @base)
(field_definition property: (_) @bind value: (_) @value) @field
(formal_parameters (identifier) @local)
