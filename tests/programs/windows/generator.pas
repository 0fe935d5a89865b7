// A generator on Win32 fibers, as Delphi programs write it. Each side of it raises exceptions.
// expect: consume { tgenerator.movenext:4 tryraise:4 { fail:4 } }
// expect: fiberstart { tprimes.execute { isprime:4 tgenerator.yield:3 tryraise:3 { fail:3 } } }
// calls: cleanup:7 tgenerator.create tgenerator.destroy
// fibers: fiberstart
// output: 2 3 5
// output: 7 caught, 7 cleaned up
program generator;
{$mode delphi}
{$apptype console}

uses SysUtils;

function ConvertThreadToFiber(Parameter: Pointer): Pointer; stdcall; external 'kernel32';
function CreateFiber(StackSize: NativeUInt; Start, Parameter: Pointer): Pointer; stdcall;
  external 'kernel32';
procedure SwitchToFiber(Fiber: Pointer); stdcall; external 'kernel32';
procedure DeleteFiber(Fiber: Pointer); stdcall; external 'kernel32';

type
  TGenerator = class
  private
    FCaller, FFiber: Pointer;
    FCurrent: Integer;
    FFinished: Boolean;
  protected
    procedure Execute; virtual; abstract;
    procedure Yield(Value: Integer);
  public
    constructor Create;
    destructor Destroy; override;
    function MoveNext: Boolean;
    property Current: Integer read FCurrent;
  end;

  TPrimes = class(TGenerator)
  protected
    procedure Execute; override;
  end;

var
  Caught, Cleaned: Integer;
  Nowhere: PInteger;

procedure Cleanup;
begin
  Inc(Cleaned);
end;

procedure Fail(InHardware: Boolean);
begin
  try
    if InHardware then
      Nowhere^ := 1;
    raise Exception.Create('on purpose');
  finally
    Cleanup;
  end;
end;

procedure TryRaise(InHardware: Boolean);
begin
  try
    Fail(InHardware);
  except
    on Exception do
      Inc(Caught);
  end;
end;

procedure FiberStart(Generator: TGenerator); stdcall;
begin
  Generator.Execute;
  Generator.FFinished := True;
  SwitchToFiber(Generator.FCaller);
end;

constructor TGenerator.Create;
begin
  FCaller := ConvertThreadToFiber(nil);
  FFiber := CreateFiber(0, @FiberStart, Self);
end;

destructor TGenerator.Destroy;
begin
  DeleteFiber(FFiber);
  inherited;
end;

procedure TGenerator.Yield(Value: Integer);
begin
  FCurrent := Value;
  SwitchToFiber(FCaller);
end;

function TGenerator.MoveNext: Boolean;
begin
  SwitchToFiber(FFiber);
  Result := not FFinished;
end;

function IsPrime(Number: Integer): Boolean;
var
  Divisor: Integer;
begin
  for Divisor := 2 to Number - 1 do
    if Number mod Divisor = 0 then
      Exit(False);
  Result := True;
end;

procedure TPrimes.Execute;
var
  Number: Integer;
begin
  for Number := 2 to 5 do
    if IsPrime(Number) then
    begin
      Yield(Number);
      TryRaise(Number = 3);
    end;
end;

procedure Consume;
var
  Primes: TGenerator;
  Line: string;
begin
  Line := '';
  Primes := TPrimes.Create;
  TryRaise(True);
  while Primes.MoveNext do
  begin
    Line := Line + ' ' + IntToStr(Primes.Current);
    TryRaise(False);
  end;
  Primes.Free;
  WriteLn(Trim(Line));
end;

begin
  Consume;
  WriteLn(Caught, ' caught, ', Cleaned, ' cleaned up');
end.
