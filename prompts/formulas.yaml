# How formulas are shown. The library itself is in formulas/.
# Variables: formulas (each with name, formula, description, where and topic), by_keywords.
listing: |
  {% for entry in formulas %}
  - {{ entry.name }}: ${{ entry.formula | join("$; $") }}${{ " (" ~ entry.where ~ ")" if entry.where else "" }}. {{ entry.description }}
  {% endfor %}
# Takes the problem's place in any method's prompt. Also gets: problem.
hints: |
  These formulas may help. Ignore any that don't apply.
  {{ listing }}

  {{ problem }}
# The results of formula_lookup.
found: |
  {{ listing }}
  {% if by_keywords %}
  (Searched by keywords, as no embedding model is in use. Naming the concept works best.)
  {% endif %}
topic: |
  The library has these under {{ name }}. Look one up by its name to see it.
  {{ formulas | map(attribute="name") | join("; ") }}
nothing: |
  No formula matches{{ " those keywords" if by_keywords else "" }}. Try other words, or a topic: {{ topics | join(", ") }}.
