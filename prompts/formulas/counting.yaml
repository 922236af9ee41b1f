- name: Multiplication principle
  topic: Counting & Probability
  formula: N = m n
  where: m options for one choice and n for the other
  description: Independent choices multiply to give the number of outcomes.
  also: ['counting outfits, meals, passwords or licence plates', 分步乘法计数原理，搭配]
- name: Permutations
  topic: Counting & Probability
  formula: 'N = \frac{n!}{(n - k)!}'
  where: k of n objects in order; all n give n!
  description: The number of ways to arrange distinct objects when order matters.
  also: ['lining people up, or awarding first, second and third place', 排列数：排成一排有多少种排法]
- name: Combinations
  topic: Counting & Probability
  formula: '\binom{n}{k} = \frac{n!}{k!(n - k)!}'
  description: The number of ways to choose some objects from a set when order doesn't matter.
  also: ['picking a committee, a team or a hand of cards', 组合数：从中选出几个有多少种选法]
- name: Arrangements with repeats
  topic: Counting & Probability
  formula: 'N = \frac{n!}{a! \, b! \, c!}'
  where: a, b and c of the n objects are alike
  description: Counts orderings of objects of which some are identical.
  also: [rearranging the letters of a word, 有重复元素的排列]
- name: Circular arrangements
  topic: Counting & Probability
  formula: N = (n - 1)!
  where: rotations count as the same; halve it if reflections do too
  description: The number of ways to seat people round a table or put beads in a ring.
  also: [圆排列：围圆桌而坐]
- name: Stars and bars
  topic: Counting & Probability
  formula: 'N = \binom{n + k - 1}{k - 1}'
  where: n objects and k boxes, which may be empty
  description: Counts the ways to hand out identical objects among distinct people or boxes.
  also: [the number of nonnegative integer solutions with a given sum, 隔板法：相同的球放入不同的盒子]
- name: Number of subsets
  topic: Counting & Probability
  formula: N = 2^n
  description: Counts all the subsets of a set, since each element is either in or out.
  also: [集合的子集个数]
- name: Handshakes
  topic: Counting & Probability
  formula: 'N = \frac{n(n - 1)}{2}'
  description: Counts the pairs in a group, as when everyone shakes hands with everyone else.
  also: [games in a round-robin tournament, 握手问题，单循环比赛的场数]
- name: Lattice paths
  topic: Counting & Probability
  formula: 'N = \binom{m + n}{m}'
  where: m steps right and n steps up
  description: Counts the shortest routes across a grid of streets.
  also: [网格中最短路径的条数]
- name: Binomial theorem
  topic: Counting & Probability
  formula: '(a + b)^n = \sum_{k=0}^{n} \binom{n}{k} a^{n - k} b^k'
  description: Gives each term and coefficient in the expansion of a power of a sum.
  also: [二项式定理：展开式中某项的系数，常数项]
- name: Pascal's rule
  topic: Counting & Probability
  formula: '\binom{n}{k} = \binom{n - 1}{k - 1} + \binom{n - 1}{k}'
  description: Each entry of Pascal's triangle is the sum of the two above it.
  also: [杨辉三角]
- name: Hockey-stick identity
  topic: Counting & Probability
  formula: '\sum_{j=k}^{n} \binom{j}{k} = \binom{n + 1}{k + 1}'
  description: Sums binomial coefficients along a diagonal of Pascal's triangle.
  also: [朱世杰恒等式]
- name: Inclusion-exclusion
  topic: Counting & Probability
  formula: 'n(A \cup B) = n(A) + n(B) - n(A \cap B)'
  where: the same holds for probabilities
  description: Counts what is in either of two overlapping groups without counting the overlap twice.
  also: ['a Venn diagram of students who take one subject, both or neither', 容斥原理：两项都参加的人数]
- name: Derangements
  topic: Counting & Probability
  formula: 'N = n! \sum_{k=0}^{n} \frac{(-1)^k}{k!}'
  description: Counts the shuffles in which nothing ends up in its own place.
  also: [nobody gets their own hat or letter back, 错位排列：全部装错]
- name: Catalan numbers
  topic: Counting & Probability
  formula: 'N = \frac{1}{n + 1}\binom{2n}{n}'
  description: Counts balanced strings of brackets, triangulations of a polygon, and paths that stay below a diagonal.
  also: [卡特兰数]
- name: Pigeonhole principle
  topic: Counting & Probability
  formula: 'm = \left\lceil \frac{n}{k} \right\rceil'
  where: of k boxes that hold n objects, one has at least m
  description: With more objects than boxes, some box must hold several.
  also: [how many must be drawn to be sure of a matching pair, 抽屉原理：至少取多少个才能保证]
- name: Equally likely outcomes
  topic: Counting & Probability
  formula: 'P(A) = \frac{n(A)}{N}'
  where: N outcomes in all
  description: A probability is the share of all outcomes that are favourable.
  also: [the chance of a result when rolling fair dice or drawing a ball, 古典概型：掷骰子、摸球的概率]
- name: Complement rule
  topic: Counting & Probability
  formula: P(A^c) = 1 - P(A)
  description: The chance that something happens at least once is one minus the chance that it never does.
  also: [对立事件：至少有一次的概率]
- name: Independent events
  topic: Counting & Probability
  formula: 'P(A \cap B) = P(A) P(B)'
  description: The chance that two unrelated events both happen is the product of their chances.
  also: [相互独立事件同时发生的概率]
- name: Conditional probability
  topic: Counting & Probability
  formula: 'P(A \mid B) = \frac{P(A \cap B)}{P(B)}'
  description: The chance of an event given that another is known to have happened.
  also: [条件概率]
- name: Bayes' theorem
  topic: Counting & Probability
  formula: 'P(A \mid B) = \frac{P(B \mid A) P(A)}{P(B \mid A) P(A) + P(B \mid A^c) P(A^c)}'
  where: the denominator is P(B)
  description: Works back from observed evidence to the probability of its cause.
  also: [the chance of having a disease after a positive test, 贝叶斯公式与全概率公式]
- name: Binomial distribution
  topic: Counting & Probability
  formula: 'P = \binom{n}{k} p^k (1 - p)^{n - k}'
  where: n trials that each succeed with probability p
  description: The chance of exactly so many successes in repeated independent trials.
  also: [an exact number of heads in several coin flips, 二项分布：独立重复试验恰好成功几次]
- name: Hypergeometric distribution
  topic: Counting & Probability
  formula: 'P = \frac{\binom{K}{k}\binom{N - K}{n - k}}{\binom{N}{n}}'
  where: n are drawn from N, of which K are marked
  description: The chance of getting so many marked items when drawing without replacement.
  also: [超几何分布：不放回抽取，次品]
- name: Expected value
  topic: Counting & Probability
  formula: E(X) = p_1 x_1 + p_2 x_2 + p_3 x_3
  where: the value x has the probability p; one term for each value
  description: The long-run average of a random quantity.
  also: ['average winnings, or the fair price of a game', 数学期望]
- name: Waiting time
  topic: Counting & Probability
  formula: '\sum_{k=1}^{\infty} k p (1 - p)^{k - 1} = \frac{1}{p}'
  where: each try succeeds with probability p
  description: The expected number of tries until the first success.
  also: [geometric distribution, 几何分布：首次成功所需的平均次数]
- name: Variance
  topic: Counting & Probability
  formula: V = E(X^2) - E(X)^2
  where: the standard deviation is its square root
  description: Measures how spread out values are around their mean.
  also: [standard deviation, 方差与标准差]
