- name: Binomial theorem
  topic: Counting & Probability
  formula: '(a + b)^n = \sum_{k=0}^{n} \binom{n}{k} a^{n - k} b^k'
  description: Gives each term and coefficient in the expansion of a power of a sum.
  also:
    - Find the coefficient of a power of x, or the constant term, when a bracket is expanded
    - Expand a binomial raised to the nth power
    - 二项式定理：展开式中某项的系数，常数项
    - 把括号的n次方展开后某一项是什么
    - 二项展开式的通项
  examples:
    - Find the coefficient of x^4 y^5 in (x - 2y)^9.
    - What is the fourth term of (3 + a)^10?
    - (1 - 3x)⁸ 中 x² 的系数是多少？
    - Which term of $(x^2 + \frac{3}{x})^9$ has no x in it?
    - 不全部乘开，怎样求 (a + b)¹² 里 a⁵b⁷ 前面的数？
    - In $(a+2b)^{6}$, what number stands in front of $a^4b^2$?
- name: Pascal's rule
  topic: Counting & Probability
  formula: '\binom{n}{k} = \binom{n - 1}{k - 1} + \binom{n - 1}{k}'
  description: Each entry of Pascal's triangle is the sum of the two above it.
  also:
    - Add two neighbouring binomial coefficients
    - 杨辉三角
    - 相邻两个组合数之和
  examples:
    - Write C(12, 4) + C(12, 5) as one binomial coefficient.
    - How is each row of the number triangle 1, 1 1, 1 2 1, 1 3 3 1 built from the last?
    - 化简 C(9,3) + C(9,4)
    - 数字三角形里每个数等于肩上两数之和
    - Choosing k from n either includes one special person or leaves them out. Which identity follows?
- name: Hockey-stick identity
  topic: Counting & Probability
  formula: '\sum_{j=k}^{n} \binom{j}{k} = \binom{n + 1}{k + 1}'
  description: Sums binomial coefficients along a diagonal of Pascal's triangle.
  also:
    - Add a run of binomial coefficients with the same lower number
    - 朱世杰恒等式
    - 一串组合数连续相加
  examples:
    - Evaluate C(3,3) + C(4,3) + C(5,3) + ... + C(15,3).
    - 求 C(2,2) + C(3,2) + … + C(20,2)
    - What is $\binom{4}{4} + \binom{5}{4} + \dots + \binom{20}{4}$?
    - 杨辉三角里沿一条斜线的数加起来等于多少？
- name: Inclusion-exclusion
  topic: Counting & Probability
  formula: 'n(A \cup B) = n(A) + n(B) - n(A \cap B)'
  where: the same holds for probabilities
  description: Counts what is in either of two overlapping groups without counting the overlap twice.
  also:
    - a Venn diagram of students who take one subject, both or neither
    - Some people like one thing, some like another and some like both. How many like at least one?
    - the size of a union of sets, or how many belong to neither
    - How many numbers are divisible by one number or another?
    - 容斥原理：两项都参加的人数
    - 有人喜欢这个，有人喜欢那个，有人两样都喜欢
    - 两种都会、两种都不会的有多少人，并集的元素个数
    - the probability of a union, that one event or another happens
  examples:
    - In a survey 45 own a dog, 38 own a cat and 12 own both. How many own a pet?
    - How many integers up to 600 are multiples of 4 or 7?
    - 50名学生中28人会游泳，31人会骑车，5人都不会，都会的有几人？
    - 1到200中能被3或5整除的数有几个？
    - Of 90 members, 50 play tennis, 55 play golf and 10 play nothing. How many play the two sports?
    - Adding two overlapping lists counts some names twice. How many different names are there?
    - 订语文报的有26人，订数学报的有30人，两份都订的有9人，共有多少人订报？
    - Sixty guests had tea, forty had cake, and twenty-five had tea and cake. How many had something?
- name: Derangements
  topic: Counting & Probability
  formula: 'N = n! \sum_{k=0}^{n} \frac{(-1)^k}{k!}'
  description: Counts the shuffles in which nothing ends up in its own place.
  also:
    - nobody gets their own hat or letter back
    - In how many ways can every item go to the wrong person?
    - a gift exchange in which no one draws their own name
    - permutations with no fixed point
    - 错位排列：全部装错
    - 每个人都拿不到自己的东西，有多少种情况
    - 互赠礼物，谁都不拿自己的；信全装错信封
  examples:
    - Six letters go into six addressed envelopes at random. In how many ways is none correct?
    - Seven pupils swap tests so that no one marks their own. How many ways are there?
    - 5个人重新就座，没有人坐在原来的位置，有几种坐法？
    - Keys are returned to 5 owners and not one gets the right key. In how many ways?
    - 6顶帽子随机发还，人人都戴错，有多少种可能？
    - Four friends grab umbrellas at random and all end up with someone else's. How many ways can that happen?
- name: Catalan numbers
  topic: Counting & Probability
  formula: 'N = \frac{1}{n + 1}\binom{2n}{n}'
  description: Counts balanced strings of brackets, triangulations of a polygon, and paths that stay below a diagonal.
  also:
    - How many ways are there to match parentheses properly?
    - 卡特兰数
    - 合法括号序列、出栈顺序的个数
  examples:
    - In how many ways can a convex octagon be cut into triangles by diagonals that don't cross?
    - How many valid sequences of 5 opening and 5 closing brackets, or binary trees with 5 nodes, are there?
    - 4对括号能组成多少种正确的配对？
    - 不越过对角线的走法有多少种？
    - People with $5 and $10 notes queue so that the cashier always has change. How many queues work?
    - How many up-and-down paths of 12 steps never dip below the start?
    - 6个元素依次进栈，有多少种出栈的次序？
- name: Pigeonhole principle
  topic: Counting & Probability
  formula: 'm = \left\lceil \frac{n}{k} \right\rceil'
  where: of k boxes that hold n objects, one has at least m
  description: With more objects than boxes, some box must hold several.
  also:
    - how many must be drawn to be sure of a matching pair
    - What is the fewest to pick blindly to guarantee two of the same kind?
    - Show that at least two people must share a birthday or a birth month
    - 抽屉原理：至少取多少个才能保证
    - 最少摸出几个才一定有两个同色
    - 鸽巢原理：证明必有两个属于同一类
    - 至少有两人生日或属相相同
  examples:
    - A bag has balls of 5 colours. How many must I take to be certain of 3 alike?
    - Prove that among any 8 integers two leave the same remainder on division by 7.
    - 25只鸽子飞进6个笼子，总有一个笼子至少有几只？
    - 闭着眼从盒里拿手套，至少拿几只才能确保配成一双？
    - How many people must be in a room before two surely have the same initial?
    - 30本书分给7个人，说明总有人分到至少5本
    - 367个人里为什么肯定有人同一天过生日？
