-- The README lies one directory above the notebooks that it links to.
local function prefix_notebook_link(link)
  link.target = link.target:gsub("^.+%.ipynb", "nbs/%0")
  return link
end

-- In Markdown, Quarto would write `fig-alt` as a data attribute.
local function set_alt_text(image)
  return pandoc.Image(image.attributes["fig-alt"] or image.caption, image.src)
end

-- For any HTML output, Quarto fetches require.js and jQuery from a CDN. Our tables need neither.
local function remove_cdn_scripts(meta)
  meta["header-includes"] = (meta["header-includes"] or pandoc.List()):map(function(include)
    return include:walk({
      RawBlock = function(raw)
        return raw.text:find("require.min.js", 1, true) and {} or raw
      end,
    })
  end)
  return meta
end

-- Quarto's search omits a page's description, so it becomes the first paragraph.
local function move_description(document)
  if document.meta.description then
    document.blocks:insert(1, pandoc.Para(document.meta.description))
    document.meta.description = nil
  end
  return document
end

-- Inline code that is a public name links to that name's page in the API reference.
local function link_public_name(code)
  local name = code.text:match("^[%w_]+$")
  local page = name and name ~= "index" and "/reference/api/" .. name
  local file = page and io.open(quarto.project.directory .. page .. ".qmd")
  if file then
    file:close()
    return pandoc.Link({ code }, quarto.project.offset .. page .. ".html"), false
  end
end

local function skip_children(element)
  return element, false
end

-- Quarto passes the sidebar's labels through the filters in a hidden div. They become links anyway.
local function skip_hidden_div(div)
  return div, not div.classes:includes("hidden")
end

if not quarto.doc.is_format("html:js") then
  return { { Link = prefix_notebook_link, Image = set_alt_text } }
end
return {
  { Meta = remove_cdn_scripts, Pandoc = move_description },
  { traverse = "topdown", Link = skip_children, Header = skip_children, Div = skip_hidden_div, Code = link_public_name },
}
