# The classes that step_decomposer knows. Each cue is a regular expression that is looked for in
# the problem in lower case. The class with the most weighted cues wins, and a tie goes to the first.
- name: general
  steps:
    - Write down what is given and what is asked for.
    - Try a small or special case to see the structure.
    - Turn the conditions into equations or a count, and work them out.
    - Check the result against every condition.
- name: equations
  weight: 0.9
  cues: ['\bsolve\b', 'equation', '\bsolutions?\b', '=', 'satisf', '方程|求解']
  steps:
    - Name the unknowns, and note the values that they can't take.
    - Bring each equation to a standard form.
    - Reduce to one unknown by substitution or elimination, and solve.
    - Put each solution back in, and drop those that fail.
- name: word problem
  weight: 1.5
  cues: ['percent|\d ?\\?%', '\bper (hour|minute|second|day)|speed|\brate\b', 'cost|price|dollar|interest\b|profit', '\bratio\b|proportional', 'years old|\bhours?\b|\bminutes?\b', '速度|价格|利润|百分|利率|小时']
  steps:
    - Give each unknown quantity a letter and a unit.
    - Turn each sentence into a relation between the quantities.
    - Solve the relations.
    - Answer what was asked, in its unit, and check that the size makes sense.
- name: polynomials
  weight: 2
  cues: ['polynomial', '(?<!square )(?<!cube )\broots?\b|\bzeros of', 'coefficient', '\bfactori[sz]e|\bfactor\b.*\^', 'quadratic|cubic|quartic', '多项式|因式|系数|的根']
  steps:
    - Note the degree and the coefficients that are known.
    - Relate roots to coefficients, or evaluate at well-chosen points.
    - Factor or divide to lower the degree.
    - Assemble the quantity asked for, and test it at a value.
- name: inequalities and extremes
  weight: 2
  cues: ['inequalit', 'maxim|minim', '(largest|smallest|greatest|least) (possible )?value', '\\[lg]eq?\b|[<>≤≥]', '不等式|最大值|最小值']
  steps:
    - State the quantity and the region that the variables range over.
    - Find the critical points, or a bound from squares, means or Cauchy-Schwarz.
    - Examine the sign or value between those points and at the boundary.
    - Confirm which bounds are reached.
- name: functions and logarithms
  weight: 1.6
  cues: ['\b[fg]\(', 'function', 'domain|range of|asymptote|inverse', '\blog|\bln\b', '函数|对数|定义域']
  steps:
    - Find where each function is defined.
    - Substitute telling values, or rewrite everything in one base.
    - Solve for the value or the rule that is wanted.
    - Check the result against the domain.
- name: sequences and series
  weight: 2.2
  cues: ['sequence|progression', 'series', '\\sum|\\cdots|\\dots', 'th term|first \w+ terms', 'a_\{?n', '数列|级数|项和']
  steps:
    - Write out the first few terms.
    - Decide whether they are arithmetic, geometric, periodic, telescoping or recursive.
    - Find the general term or the partial sum.
    - Test it on the first terms, then evaluate it.
- name: number theory
  weight: 2
  cues: ['divisi|divides|divisor|multiple of', 'remainder|\bmod|\\pmod', '\bprimes?\b', 'digit', '\bgcd|\blcm|common (factor|multiple|divisor)', '\bbase[ -]\$?\d', '整除|余数|质数|素数|约数|公倍数']
  steps:
    - Restate the conditions as divisibility or congruences.
    - Factor into primes, or choose a modulus that simplifies them.
    - Solve each part, and combine the parts.
    - Check the range, and test the result directly.
- name: counting
  weight: 2.2
  cues: ['how many (different |distinct )?(ways|arrangements|committees|subsets|paths)|number of ways', 'arrang|permutation|seated', 'choose|chosen|select|committee', 'distinguishable', '多少种|排列|组合']
  steps:
    - Decide what makes two outcomes different, and whether order and repeats matter.
    - Split the choice into stages or disjoint cases, or count the complement.
    - Count each part, and correct for anything counted twice.
    - Check the method on a case small enough to list.
- name: probability
  weight: 3
  cues: ['probabilit|chance', 'random', 'expected (value|number)|variance', '\bdice\b|\bdie\b|\bcoins?\b.*(flip|toss)|(flip|toss).*\bcoin', '概率|期望|随机']
  steps:
    - Describe the outcomes, and say whether they are equally likely.
    - Write the event through simpler ones, by cases, conditioning or its complement.
    - Find each probability and combine them.
    - Check that the total over all cases is 1.
- name: geometry
  weight: 1.8
  cues: ['triangle|polygon|rectangle|trapezoid|hexagon|parallelogram', 'circle|radius|diameter|chord', '\barea\b|perimeter|volume', '\bangles?\b|hypotenuse', 'sphere|\bcone\b|cylinder|prism|pyramid', '三角形|圆|面积|体积|周长']
  steps:
    - Sketch the figure and mark what is known.
    - Look for right angles, similar triangles and equal lengths.
    - Write the relations between them, or use coordinates.
    - Solve, and compare the result with the sketch.
- name: coordinate geometry
  weight: 2.2
  cues: ['slope|intercept', 'parabola|ellipse|hyperbola', '\bpoints? \$?\(', 'midpoint|vertex of|\bfoc(us|i)\b', '斜率|抛物线|椭圆|双曲线|坐标']
  steps:
    - Write each line or curve in its standard form.
    - Turn the geometric conditions into equations in the coordinates.
    - Solve them together.
    - Check the points in the original equations.
- name: trigonometry
  weight: 2.2
  cues: ['\b(arc)?(sin|cos|tan|cot|sec|csc)(\b|\d)', '\b(co)?sine\b', 'radian', '正弦|余弦|正切|三角函数']
  steps:
    - Note the unit and the range of each angle.
    - Use identities to reach one function of one angle.
    - Solve or evaluate, choosing signs by the quadrant.
    - List every value in the range, and check one numerically.
- name: complex numbers
  weight: 3
  cues: ['complex', 'imaginary|real part', '\d ?i\b', 'roots? of unity', '复数|虚部']
  steps:
    - Choose rectangular form for sums, and polar form for products and powers.
    - Use conjugates, moduli and roots of unity to simplify.
    - Equate real and imaginary parts, or modulus and argument.
    - Give the result in the form asked for.
- name: vectors and matrices
  weight: 3
  cues: ['matri(x|ces)', 'vector|\\mathbf', 'determinant|eigen', 'projection|dot product|cross product', '矩阵|向量|行列式']
  steps:
    - Write the objects in components, and note their sizes.
    - Express the condition by products, determinants or a linear system.
    - Carry out the algebra.
    - Multiply back to check.
- name: calculus
  weight: 4
  cues: ['derivative|differentia|d/dx', 'integra(l|te)|\\int|∫', '\blimit|\blim', 'tangent line|rate of change', 'taylor|maclaurin|converge', '导数|求导|积分|极限']
  steps:
    - Identify the function, its variable and the interval or point.
    - Simplify it, and choose the rule that fits its form.
    - Apply the rule, then put in the limits or the point.
    - Check by the inverse operation or a numerical value.
