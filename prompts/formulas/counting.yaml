- name: Multiplication principle
  topic: Counting & Probability
  formula: N = m n
  where: m options for one choice and n for the other
  description: Independent choices multiply to give the number of outcomes.
  also:
    - counting outfits, meals, passwords or licence plates
    - With several shirts and several hats, or starters and desserts, how many pairings are possible?
    - 分步乘法计数原理，搭配
    - 几件衣服配几双鞋，共有多少种不同搭配
- name: Permutations
  topic: Counting & Probability
  formula: 'N = \frac{n!}{(n - k)!}'
  where: k of n objects in order; all n give n!
  description: The number of ways to arrange distinct objects when order matters.
  also:
    - lining people up, or awarding first, second and third place
    - In how many orders can people stand in a row or finish a race?
    - 排列数：排成一排有多少种排法
    - 几个人站成一队，顺序不同的站法
- name: Combinations
  topic: Counting & Probability
  formula: '\binom{n}{k} = \frac{n!}{k!(n - k)!}'
  description: The number of ways to choose some objects from a set when order doesn't matter.
  also:
    - picking a committee, a team or a hand of cards
    - How many different groups can be selected from a club or class?
    - 组合数：从中选出几个有多少种选法
    - 从若干人中挑选几名代表，不考虑顺序
- name: Arrangements with repeats
  topic: Counting & Probability
  formula: 'N = \frac{n!}{a! \, b! \, c!}'
  where: a, b and c of the n objects are alike
  description: Counts orderings of objects of which some are identical.
  also:
    - rearranging the letters of a word
    - How many distinct anagrams does a word with repeated letters have?
    - 有重复元素的排列
    - 单词中有相同字母，重新排列有多少种
- name: Circular arrangements
  topic: Counting & Probability
  formula: N = (n - 1)!
  where: rotations count as the same; halve it if reflections do too
  description: The number of ways to seat people round a table or put beads in a ring.
  also:
    - How many seatings at a round table are there, if rotations are the same?
    - 圆排列：围圆桌而坐
    - 几个人围成一圈有多少种坐法
- name: Stars and bars
  topic: Counting & Probability
  formula: 'N = \binom{n + k - 1}{k - 1}'
  where: n objects and k boxes, which may be empty
  description: Counts the ways to hand out identical objects among distinct people or boxes.
  also:
    - the number of nonnegative integer solutions with a given sum
    - In how many ways can indistinguishable balls or sweets be distributed to children?
    - 隔板法：相同的球放入不同的盒子
    - 把相同的苹果分给几个人有多少种分法
- name: Number of subsets
  topic: Counting & Probability
  formula: N = 2^n
  description: Counts all the subsets of a set, since each element is either in or out.
  also:
    - How many selections of pizza toppings are possible, if any number may be taken?
    - 集合的子集个数
    - 每个元素可选可不选，共有多少种
- name: Handshakes
  topic: Counting & Probability
  formula: 'N = \frac{n(n - 1)}{2}'
  description: Counts the pairs in a group, as when everyone shakes hands with everyone else.
  also:
    - games in a round-robin tournament
    - Every player plays every other player once. How many games are there?
    - 握手问题，单循环比赛的场数
    - 每两个人之间都比赛或握手一次，共几次
- name: Lattice paths
  topic: Counting & Probability
  formula: 'N = \binom{m + n}{m}'
  where: m steps right and n steps up
  description: Counts the shortest routes across a grid of streets.
  also:
    - How many paths go from one corner to the other, stepping only right or up?
    - 网格中最短路径的条数
    - 只能向右或向上走，有多少条路线
- name: Binomial theorem
  topic: Counting & Probability
  formula: '(a + b)^n = \sum_{k=0}^{n} \binom{n}{k} a^{n - k} b^k'
  description: Gives each term and coefficient in the expansion of a power of a sum.
  also:
    - Find the coefficient of a power of x, or the constant term, when a bracket is expanded
    - 二项式定理：展开式中某项的系数，常数项
    - 把括号的n次方展开后某一项是什么
- name: Pascal's rule
  topic: Counting & Probability
  formula: '\binom{n}{k} = \binom{n - 1}{k - 1} + \binom{n - 1}{k}'
  description: Each entry of Pascal's triangle is the sum of the two above it.
  also:
    - Add two neighbouring binomial coefficients
    - 杨辉三角
    - 相邻两个组合数之和
- name: Hockey-stick identity
  topic: Counting & Probability
  formula: '\sum_{j=k}^{n} \binom{j}{k} = \binom{n + 1}{k + 1}'
  description: Sums binomial coefficients along a diagonal of Pascal's triangle.
  also:
    - Add a run of binomial coefficients with the same lower number
    - 朱世杰恒等式
    - 一串组合数连续相加
- name: Inclusion-exclusion
  topic: Counting & Probability
  formula: 'n(A \cup B) = n(A) + n(B) - n(A \cap B)'
  where: the same holds for probabilities
  description: Counts what is in either of two overlapping groups without counting the overlap twice.
  also:
    - a Venn diagram of students who take one subject, both or neither
    - Some people like one thing, some like another and some like both. How many like at least one?
    - 容斥原理：两项都参加的人数
    - 有人喜欢这个，有人喜欢那个，有人两样都喜欢
- name: Derangements
  topic: Counting & Probability
  formula: 'N = n! \sum_{k=0}^{n} \frac{(-1)^k}{k!}'
  description: Counts the shuffles in which nothing ends up in its own place.
  also:
    - nobody gets their own hat or letter back
    - In how many ways can every item go to the wrong person?
    - 错位排列：全部装错
    - 每个人都拿不到自己的东西，有多少种情况
- name: Catalan numbers
  topic: Counting & Probability
  formula: 'N = \frac{1}{n + 1}\binom{2n}{n}'
  description: Counts balanced strings of brackets, triangulations of a polygon, and paths that stay below a diagonal.
  also:
    - How many ways are there to match parentheses properly?
    - 卡特兰数
    - 合法括号序列、出栈顺序的个数
- name: Pigeonhole principle
  topic: Counting & Probability
  formula: 'm = \left\lceil \frac{n}{k} \right\rceil'
  where: of k boxes that hold n objects, one has at least m
  description: With more objects than boxes, some box must hold several.
  also:
    - how many must be drawn to be sure of a matching pair
    - What is the fewest to pick blindly to guarantee two of the same kind?
    - 抽屉原理：至少取多少个才能保证
    - 最少摸出几个才一定有两个同色
- name: Equally likely outcomes
  topic: Counting & Probability
  formula: 'P(A) = \frac{n(A)}{N}'
  where: N outcomes in all
  description: A probability is the share of all outcomes that are favourable.
  also:
    - the chance of a result when rolling fair dice or drawing a ball
    - What is the probability that a randomly picked card or marble is red?
    - 古典概型：掷骰子、摸球的概率
    - 随机取出一个，取到某种结果的可能性
- name: Complement rule
  topic: Counting & Probability
  formula: P(A^c) = 1 - P(A)
  description: The chance that something happens at least once is one minus the chance that it never does.
  also:
    - What is the probability of at least one success, or that an event does not occur?
    - 对立事件：至少有一次的概率
    - 某事件不发生的概率
- name: Independent events
  topic: Counting & Probability
  formula: 'P(A \cap B) = P(A) P(B)'
  description: The chance that two unrelated events both happen is the product of their chances.
  also:
    - What is the probability that both a coin shows heads and a die shows six?
    - 相互独立事件同时发生的概率
    - 两件互不影响的事都发生的可能性
- name: Conditional probability
  topic: Counting & Probability
  formula: 'P(A \mid B) = \frac{P(A \cap B)}{P(B)}'
  description: The chance of an event given that another is known to have happened.
  also:
    - Knowing that one thing is true, how likely is the other?
    - 条件概率
    - 在已知某事发生的前提下，另一事发生的概率
- name: Bayes' theorem
  topic: Counting & Probability
  formula: 'P(A \mid B) = \frac{P(B \mid A) P(A)}{P(B \mid A) P(A) + P(B \mid A^c) P(A^c)}'
  where: the denominator is P(B)
  description: Works back from observed evidence to the probability of its cause.
  also:
    - the chance of having a disease after a positive test
    - A screening test gives false positives. How likely is it that the patient is really ill?
    - 贝叶斯公式与全概率公式
    - 检测为阳性时确实患病的概率，由结果推原因
- name: Binomial distribution
  topic: Counting & Probability
  formula: 'P = \binom{n}{k} p^k (1 - p)^{n - k}'
  where: n trials that each succeed with probability p
  description: The chance of exactly so many successes in repeated independent trials.
  also:
    - an exact number of heads in several coin flips
    - A coin is tossed or a shot is taken several times. How likely are exactly so many hits?
    - 二项分布：独立重复试验恰好成功几次
    - 投篮或抛硬币若干次，恰好命中几次的概率
- name: Hypergeometric distribution
  topic: Counting & Probability
  formula: 'P = \frac{\binom{K}{k}\binom{N - K}{n - k}}{\binom{N}{n}}'
  where: n are drawn from N, of which K are marked
  description: The chance of getting so many marked items when drawing without replacement.
  also:
    - Several cards or balls are drawn at once. How likely are exactly two red or defective ones?
    - 超几何分布：不放回抽取，次品
    - 一批产品中任取几件，恰有几件次品的概率
- name: Expected value
  topic: Counting & Probability
  formula: E(X) = p_1 x_1 + p_2 x_2 + p_3 x_3
  where: the value x has the probability p; one term for each value
  description: The long-run average of a random quantity.
  also:
    - average winnings, or the fair price of a game
    - How much do you expect to win or lose per play of a bet or raffle?
    - 数学期望
    - 抽奖平均能得到多少钱，随机变量的均值
- name: Waiting time
  topic: Counting & Probability
  formula: '\sum_{k=1}^{\infty} k p (1 - p)^{k - 1} = \frac{1}{p}'
  where: each try succeeds with probability p
  description: The expected number of tries until the first success.
  also:
    - geometric distribution
    - On average, how many rolls or tosses are needed before a result first appears?
    - 几何分布：首次成功所需的平均次数
    - 平均要试多少次才第一次成功
- name: Variance
  topic: Counting & Probability
  formula: V = E(X^2) - E(X)^2
  where: the standard deviation is its square root
  description: Measures how spread out values are around their mean.
  also:
    - standard deviation
    - How widely are the data scattered?
    - 方差与标准差
    - 一组数据的离散程度，哪组更稳定
