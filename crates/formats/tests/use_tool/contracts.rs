use crate::plays;

const BANK: &str = "model Bank
class Account
attributes
  balance : Integer init = 0
  history : Sequence(Integer) init = Sequence{}
  twin : Account
operations
  deposit(amount : Integer) begin self.balance := self.balance + amount end
    pre positive: amount > 0
    post added: balance = balance@pre + amount
  cheat() begin self.balance := 99; new Account end
    post unchanged: balance = balance@pre
  peek() begin self.balance := 1 end
    post outOfRange: history->at(5) > 0
  split() : Account begin result := new Account; self.twin := result end
    post fresh: result.oclIsNew() and not self.oclIsNew()
    post oneMore: Account.allInstances()->size() = Account.allInstances@pre()->size() + 1
  withdraw(amount : Integer) : Integer
    pre covered: amount <= balance
    post taken: result = balance and balance = balance@pre - amount
end";

#[test]
fn a_failed_condition_rolls_the_whole_command_back() {
    plays(
        BANK,
        "!new Account('a')
        !a.deposit(5)
        !a.deposit(1); a.deposit(0) => refused: positive
        !a.cheat() => refused: unchanged
        ?a.balance => 5
        ?Account.allInstances() => Set{a}",
    );
}

#[test]
fn an_error_in_a_postcondition_is_a_failure() {
    plays(
        BANK,
        "!new Account('a')
        !a.peek() => refused: outOfRange
        ?a.balance => 0",
    );
}

#[test]
fn a_postcondition_knows_what_is_new() {
    plays(
        BANK,
        "!new Account('a')
        !b := a.split()
        ?a.twin = b => true",
    );
}

#[test]
fn an_operation_can_be_played_by_hand() {
    plays(
        BANK,
        "!create a : Account
        !set a.balance := 10
        !openter a withdraw(11) => refused: covered
        !openter a withdraw(4)
        !set self.balance := self.balance - amount
        !opexit 6
        !openter a withdraw(1)
        !opexit 6 => refused: taken
        !opexit 6 => refused: no operation has been entered",
    );
}

#[test]
fn a_protocol_fixes_the_order_of_calls() {
    let door = "model Doors
        class Door
        operations
          open() begin end
          close() begin end
        statemachines
          psm Life
          states
            made : initial
            shut
            ajar
          transitions
            made -> shut { create }
            shut -> ajar { open() }
            ajar -> shut { close() }
          end
        end";
    plays(
        door,
        "!new Door('d')
        !d.close() => refused: shut
        !d.open()
        ?d.oclInState(ajar) => true
        undo
        ?d.oclInState(shut) => true",
    );
}
