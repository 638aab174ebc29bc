-- Save as ~/.config/nvim/lsp/clinit_lint.lua, and call vim.lsp.enable("clinit_lint"). Needs Neovim 0.11.
---@type vim.lsp.Config
return {
  cmd = { "clinit-lint", "lsp" },
  filetypes = { "java", "jproperties", "xml", "groovy", "kotlin" },
  root_markers = { "clinit-lint.toml", "settings.gradle.kts", "settings.gradle", ".git", "pom.xml" },
  -- A quick fix can edit an argument file or script of any type, so the server needs the text of every project buffer.
  on_init = function(client)
    local function attach_buffer(buffer)
      local is_file = vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == ""
      if is_file and client.root_dir and vim.fs.relpath(client.root_dir, vim.api.nvim_buf_get_name(buffer)) then
        vim.lsp.buf_attach_client(buffer, client.id)
      end
    end
    vim.schedule(function()
      vim.iter(vim.api.nvim_list_bufs()):each(attach_buffer)
    end)
    vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
      callback = function(event)
        if client:is_stopped() then
          return true
        end
        attach_buffer(event.buf)
      end,
    })
  end,
}
