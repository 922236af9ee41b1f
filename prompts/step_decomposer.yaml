# The step_decomposer tool. Variables: problem, classes, and outline (name, steps), which is the
# class in outlines/classes.yaml that the problem's wording points to.
steps: |
  {% for step in outline.steps %}
  {{ loop.index }}. {{ step }}
  {% endfor %}
request: |
  Plan the solution of this problem, but do not carry it out.

  Problem: {{ problem }}

  Its wording suggests the class "{{ outline.name }}", where this outline often works:
  {{ steps }}

  Begin with a line "Class:" that gives the best fit among: {{ classes | join(", ") }}. Then write three to six numbered steps that name this problem's own quantities and the formula that each step needs. Give no final answer.
planned: |
  {{ plan }}
  {% if cut %}
  (The plan was cut off here.)
  {% endif %}
outline_only: |
  Class: {{ outline.name }}
  No model wrote a plan, so this is the general outline for the class, not fitted to the problem.
  {{ steps }}
