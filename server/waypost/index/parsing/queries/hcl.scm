;; grammar: tree_sitter_hcl.language
;; files: .tf .tfvars .tofu .hcl .nomad

(comment) @doc

; `resource "aws_s3_bucket" "logs"` is `aws_s3_bucket.logs`, and `variable "region"` is `variable.region`.
(block . (identifier) . (string_lit) @owner . (string_lit) @name . (block_start) @body) @def.object
((block . (identifier) @owner . (string_lit) @name . (block_start) @body) @def.variable (#any-of? @owner "variable" "output"))
((block . (identifier) @owner . [(string_lit) (identifier)] @name . (block_start) @body) @def.object (#not-eq? @owner "dynamic"))
(config_file (body (block . (identifier) @name . (block_start) @body) @def.object))
((block . (identifier) @_block (body (attribute . (identifier) @name) @def.variable)) (#eq? @_block "locals"))
(config_file (body (attribute . (identifier) @name) @def.variable))

(function_call . (identifier) @call)

((block . (identifier) @_block (body (attribute . (identifier) @_key (expression (literal_value (string_lit) @import.module)))))
 (#eq? @_block "module") (#eq? @_key "source"))
