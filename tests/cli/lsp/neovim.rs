//! A real client, set up as the manual says.

use crate::sandbox::{Run, Sandbox};

/// Makes a slip, takes the quick fix, and asks for a hover, a definition and completions.
const SESSION: &str = r#"
local function await(what, holds) assert(vim.wait(120000, holds, 20), "no " .. what) end
local function ask(method, params)
  local _, response = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 120000))
  return assert(response.result, vim.inspect(response))
end
local function at(pattern)
  assert(vim.fn.search(pattern, "cw") > 0, pattern)
  return vim.lsp.util.make_position_params(0, "utf-16")
end
local function say(text) io.stdout:write(text, "\n") end

vim.cmd("edit mac/mac.isa")
vim.cmd("%s/OPC_CUSTOM_0/OPC_CUSTON_0/")
await("error", function() return #vim.diagnostic.get(0) == 1 end)
say(vim.diagnostic.get(0)[1].message)
at("OPC_CUSTON_0")
local range = vim.lsp.util.make_range_params(0, "utf-16")
range.context = { diagnostics = {} }
vim.lsp.util.apply_workspace_edit(ask("codeAction", range)[1].edit, "utf-16")
await("clean file", function() return #vim.diagnostic.get(0) == 0 end)
say(ask("hover", at([[defm \zsabsdiff]])).contents.value)
say("offers " .. ask("completion", at([[smax(\zsrs1]]))[1].label)
vim.lsp.util.jump_to_location(ask("definition", at("RISCVOpRR"))[1], "utf-16")
say(vim.api.nvim_get_current_line())
"#;

#[test]
#[ignore = "needs Neovim"]
fn neovim_shows_errors_fixes_bits_and_definitions() {
    let sandbox = Sandbox::with_starter();
    let manual = include_str!("../../../docs/editors.md");
    let set_up = manual.split("```").filter_map(|block| block.strip_prefix("lua\n")).last().unwrap();
    sandbox.write("init.lua", set_up);
    sandbox.write("session.lua", SESSION);
    let nvim = "XDG_CACHE_HOME=. XDG_STATE_HOME=. nvim --headless -n -i NONE -u init.lua -c 'set hidden'";
    Run::of(&mut sandbox.shell(&format!("{nvim} -c 'luafile session.lua' -c 'qall!'")))
        .passed()
        .prints("unknown name `OPC_CUSTON_0`")
        .prints("| 0000001 |  rs2  |  rs1  |  000  |  rd  | 0001011 |")
        .prints("offers rd")
        .prints("multiclass RISCVOpRR<");
}
