-- nvim --clean --headless -l test.lua PROJECT: Neovim must show the command line's findings and apply a fix.
local project = arg[1]
vim.lsp.config("clinit_lint", dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "clinit_lint.lua")))
vim.lsp.enable("clinit_lint")

---@return string[]
local function list_diagnostics()
  local locations = vim.tbl_map(function(diagnostic)
    local path = vim.fs.relpath(project, vim.api.nvim_buf_get_name(diagnostic.bufnr))
    local line = vim.fn.readfile(vim.fs.joinpath(project, path))[diagnostic.lnum + 1]
    local column = vim.str_utfindex(line, "utf-32", diagnostic.col, false) + 1
    return ("%s:%d:%d %s"):format(path, diagnostic.lnum + 1, column, diagnostic.code)
  end, vim.diagnostic.get())
  table.sort(locations)
  return locations
end

---@param expected string[]
local function wait_for_diagnostics(expected)
  local function matches_expected()
    return vim.deep_equal(list_diagnostics(), expected)
  end
  assert(vim.wait(60000, matches_expected), vim.inspect({ expected = expected, actual = list_diagnostics() }))
end

local report = vim.system({ "clinit-lint", "--format", "json" }, { cwd = project }):wait().stdout
local findings = vim.tbl_map(function(finding)
  return ("%s:%d:%d %s"):format(finding.path, finding.line, finding.column, finding.rule)
end, vim.json.decode(report).findings)
table.sort(findings)
assert(#findings == 2, report)

vim.cmd.edit(vim.fs.joinpath(project, "src/main/java/shop/Vouchers.java"))
wait_for_diagnostics(findings)
vim.diagnostic.jump({ count = 1 })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred == true
  end,
})
wait_for_diagnostics({ findings[1] })
print("Neovim shows " .. table.concat(findings, " and ") .. ", and the quick fix clears the second\n")
