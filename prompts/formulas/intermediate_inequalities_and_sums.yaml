- name: AM-GM inequality
  topic: Intermediate Algebra
  formula:
    - '\frac{a + b}{2} \ge \sqrt{ab}'
    - '\frac{a + b + c}{3} \ge \sqrt[3]{abc}'
  where: none is negative; equal only when all are equal
  description: The arithmetic mean is at least the geometric mean.
  also:
    - the smallest sum of positive numbers with a fixed product, or the largest product with a fixed sum
    - Minimize a positive number plus a multiple of its reciprocal
    - the least fence for a rectangle of fixed area, or the most area for a fixed perimeter
    - Find the minimum value of an expression for positive real numbers
    - 均值不等式，基本不等式求最值
    - 正数的积一定，求和的最小值
    - 面积一定时周长最小，周长一定时面积最大
    - 和定积最大，积定和最小
  examples:
    - For a > 0, how small can 4a + 25/a be?
    - Positive x and y have x + y = 18. How large can xy be?
    - With 60 m of fencing, what is the biggest rectangular pen?
    - 已知 x > 1，求 x + 4/(x - 1) 的最小值
    - 两个正数的和是20，乘积最大是多少？
    - The product of positive a, b and c is 64. What is the least a + b + c can be?
    - Of all rectangles with area 81, which has the shortest border?
    - 用定长的铁丝围长方形，怎样围面积最大？
    - Two positive numbers multiply to 49. How small can their total be?
- name: Cauchy-Schwarz inequality
  topic: Intermediate Algebra
  formula: '(a^2 + b^2)(x^2 + y^2) \ge (ax + by)^2'
  where: equal when (a, b) and (x, y) are proportional
  description: Bounds a sum of products by sums of squares.
  also:
    - the largest value of a linear expression when a sum of squares is fixed
    - Maximize a weighted sum of real numbers whose squares have a given total
    - Real x and y lie on a circle or a sphere. How large can a linear combination be?
    - the minimum of a sum of squares under a linear constraint
    - 柯西不等式
    - 平方和一定，求线性式的最大值
    - 实数满足平方和为定值，求一次式的最值
  examples:
    - If a^2 + b^2 + c^2 = 9, maximise a + 2b + 2c.
    - Given 2x + 5y = 29, find the least x^2 + y^2.
    - 已知 m² + n² = 4，求 5m + 12n 的最大值
    - x + 2y + 3z = 14 时，x² + y² + z² 最小是多少？
    - How big can a dot product be, compared with the lengths of the two lists?
    - 两组数对应乘积之和最大不超过多少？
- name: Triangle inequality
  topic: Intermediate Algebra
  formula: '\lvert a + b \rvert \le \lvert a \rvert + \lvert b \rvert'
  where: for numbers or vectors
  description: No side of a triangle is longer than the other two together.
  also:
    - possible lengths of the third side
    - Can three sticks of these lengths form a triangle?
    - Two sides of a triangle are known. What is the largest or smallest possible third side?
    - 三角不等式：两边之和大于第三边
    - 三条线段能否组成三角形，第三边的范围
    - 已知两边长，第三边可能是多少
  examples:
    - Can rods of 3, 5 and 9 cm be joined into a triangle?
    - A triangle has sides 6, 13 and n. How many whole values can n take?
    - 长为2、4、7的三根木棒能首尾相接吗？
    - Home is 4 km from school and school is 9 km from the park. How near or far can the park be from home?
    - 甲乙相距3千米，乙丙相距8千米，甲丙的距离可能是多少？
    - Town A is 5 km from B, and B is 12 km from C. What can the distance from A to C be?
- name: Sum of squares
  topic: Intermediate Algebra
  formula: '\sum_{k=1}^{n} k^2 = \frac{n(n + 1)(2n + 1)}{6}'
  description: The total of the first perfect squares.
  also:
    - One squared plus two squared plus three squared and so on
    - How many squares are on a chessboard, or cannonballs in a square pile?
    - 前n个正整数的平方和
    - 连续自然数的平方相加
  examples:
    - Compute 1^2 + 2^2 + 3^2 + ... + 40^2.
    - Find 1 + 4 + 9 + 16 + ... + 625.
    - 求 1² + 2² + … + 30²
    - Balls are stacked in square layers of 1, 4, 9, ... for 20 layers. How many balls are there?
    - 8×8 的棋盘里大大小小共有多少个正方形？
    - Oranges are piled in square layers, 1 on top, then 4, then 9, for 12 layers. How many are there?
- name: Sum of cubes
  topic: Intermediate Algebra
  formula: '\sum_{k=1}^{n} k^3 = \left(\frac{n(n + 1)}{2}\right)^2'
  description: The total of the first perfect cubes.
  also:
    - One cubed plus two cubed plus three cubed and so on
    - 前n个正整数的立方和
    - 连续自然数的立方相加
  examples:
    - Compute 1^3 + 2^3 + 3^3 + ... + 25^3.
    - Find 1 + 8 + 27 + 64 + ... + 1728.
    - 求 1³ + 2³ + … + 15³
    - Solid cubes have edges 1, 2, ..., 12. What is their total volume?
- name: Telescoping sum
  topic: Intermediate Algebra
  formula: '\sum_{k=1}^{n} \frac{1}{k(k + 1)} = 1 - \frac{1}{n + 1}'
  description: Splits each term into a difference, so that neighbouring terms cancel.
  also:
    - adding reciprocals of products of consecutive integers
    - A long sum of unit fractions whose denominators are products of neighbours
    - Almost all the terms of a series or a product cancel
    - 裂项相消求和
    - 分母是相邻两数之积的分数相加
    - 拆项后前后抵消的数列求和
  examples:
    - Evaluate 1/2 + 1/6 + 1/12 + 1/20 + ... + 1/930.
    - Find \sum_{n=1}^{60} 1/(n(n + 2)).
    - 求 1/(1×3) + 1/(3×5) + … + 1/(49×51)
    - Compute $\frac{1}{3 \cdot 4} + \frac{1}{4 \cdot 5} + \dots + \frac{1}{59 \cdot 60}$.
    - Evaluate $(1 - \frac12)(1 - \frac13) \cdots (1 - \frac{1}{80})$.
    - $\frac{1}{2\cdot 3}+\frac{1}{3\cdot 4}+\cdots+\frac{1}{19\cdot 20}$
- name: Arithmetico-geometric series
  topic: Intermediate Algebra
  formula: '\sum_{k=1}^{\infty} k r^k = \frac{r}{(1 - r)^2}'
  where: r is between -1 and 1
  description: Sums a series whose numerators count up while its denominators grow geometrically.
  also:
    - Sum n over two to the n
    - 错位相减法求和
    - 等差数列乘等比数列的求和
  examples:
    - Evaluate 1/3 + 2/9 + 3/27 + 4/81 + ...
    - 求 1×2 + 2×2² + 3×2³ + … + n×2ⁿ
    - Find $\sum_{k=1}^{\infty} \frac{k}{4^k}$.
    - 每一项是等差的数乘等比的数，怎样加起来？
- name: Partial fractions
  topic: Intermediate Algebra
  formula: '\frac{1}{(x - a)(x - b)} = \frac{1}{a - b}\left(\frac{1}{x - a} - \frac{1}{x - b}\right)'
  where: a and b differ
  description: Breaks a rational function into simpler fractions, one for each factor of the denominator.
  also:
    - Find the constants A and B that decompose a fraction with a factored denominator
    - 部分分式分解
    - 把分式拆成几个简单分式之和
  examples:
    - Write (5x + 1)/((x - 1)(x + 2)) as A/(x - 1) + B/(x + 2).
    - How do I split 1/(x^2 - 9) into two pieces to integrate it?
    - 把 (x + 7)/(x² - x - 6) 拆成两个分式
    - How do I undo adding fractions, to get pieces with linear denominators?
    - 把分母可以分解的复杂分式化成几个简单的
- name: Binet's formula
  topic: Intermediate Algebra
  formula: 'F_n = \frac{(1 + \sqrt{5})^n - (1 - \sqrt{5})^n}{2^n \sqrt{5}}'
  description: A closed form for the Fibonacci numbers, in which each is the sum of the two before.
  also:
    - Find a distant Fibonacci number directly
    - 斐波那契数列的通项
    - 兔子数列：每项是前两项之和
  examples:
    - Find the 40th term of 1, 1, 2, 3, 5, 8, ... without listing them.
    - How is the golden ratio tied to a sequence where F(n) = F(n - 1) + F(n - 2)?
    - 1, 1, 2, 3, 5, 8, 13, … 的第n项怎么直接算？
    - Each month's number of rabbit pairs is the total of the previous two months. How many in month 50?
    - 每一项都是前面两项的和，能不能不递推直接得到第100项？
    - 上楼梯每次走一级或两级，走法数每项等于前两项相加，第30项是多少？
